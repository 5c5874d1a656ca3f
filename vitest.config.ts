import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{src,test,web,examples}/**/*.test.ts"],
    // Generous, because no test measures time: these only end a hang.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    isolate: false,
    setupFiles: ["test/support/seed.ts"],
  },
});
