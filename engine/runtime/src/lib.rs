//! Workers: from frames to records.
