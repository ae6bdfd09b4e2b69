//! The journal, budgets, slots and the primitives that workflows call.
