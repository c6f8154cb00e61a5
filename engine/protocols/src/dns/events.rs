//! What can be wrong with a message.

linsang_app::events! {
    MalformedData = "malformed_data",
    NotRequest = "not_request",
    NotResponse = "not_response",
    ZFlagSet = "z_flag_set",
    InvalidOpcode = "invalid_opcode",
    NameTooLong = "name_too_long",
    InfiniteLoop = "infinite_loop",
    TooManyLabels = "too_many_labels",
    InvalidAuthorities = "invalid_authorities",
    InvalidAdditionals = "invalid_additionals",
}
