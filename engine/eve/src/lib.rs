//! EVE records and where they go.
