import { BOOL, Boxed, type BoxedType, CelError, fail, STRING, type Type, type Value } from "../values.ts";

export interface Overload {
  /** `size` for a function, `.size` for a method, whose receiver is its first parameter, and `_+_` for an operator. */
  readonly name: string;
  readonly params: readonly Type[];
  readonly result: Type;
  run(args: readonly Value[]): Value;
}

/** A function gets a boxed value's content, so that it need not unwrap it. */
type Unboxed<T> = T extends Type<infer V> ? ([V] extends [Boxed<infer Content>] ? Content : V) : never;

type Arguments<Params extends readonly Type[]> = { [At in keyof Params]: Unboxed<Params[At]> };

export function overload<const Params extends readonly Type[], Result extends Value>(
  name: string,
  params: Params,
  result: Type<Result>,
  body: (...args: Arguments<Params>) => NoInfer<Result>,
): Overload {
  const unboxed = (arg: Value, at: number): unknown =>
    arg instanceof Boxed && params[at] === arg.type ? arg.content : arg;
  // The caller has checked each argument against its parameter.
  return { name, params, result, run: (args) => body(...(args.map(unboxed) as Arguments<Params>)) };
}

export const checkedInt = (value: bigint): bigint =>
  BigInt.asIntN(64, value) === value ? value : fail("integer overflow");

/** A function that reads a type from text, such as `url`, and the one that tells whether it can, such as `isURL`. */
export function parsers<Content>(
  name: string,
  test: string,
  type: BoxedType<Content>,
  read: (text: string) => Content,
): Overload[] {
  const isReadable = (text: string): boolean => {
    try {
      read(text);
      return true;
    } catch (error) {
      if (error instanceof CelError) return false;
      throw error;
    }
  };
  return [overload(name, [STRING], type, (text) => type.of(read(text))), overload(test, [STRING], BOOL, isReadable)];
}
