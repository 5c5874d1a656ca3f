export const EXIT = { allIsWell: 0, badNews: 1, couldNotAnswer: 2 } as const;
