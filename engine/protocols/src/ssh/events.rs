//! What can be wrong with a connection.

linsang_app::events! {
    InvalidBanner = "invalid_banner",
    LongBanner = "long_banner",
    InvalidRecord = "invalid_record",
}
