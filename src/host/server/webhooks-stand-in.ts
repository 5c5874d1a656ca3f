export const untilAnswered = async <T>(write: () => T): Promise<T> => write();
