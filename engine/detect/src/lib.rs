//! Rule keywords, the compiler and the evaluator.
