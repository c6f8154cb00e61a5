//! Packet views, decoders and checksums.
