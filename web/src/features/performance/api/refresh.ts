/** Milliseconds between two readings, which is how often the server takes a sample. */
export const REFRESH = 5000;
