//! A session description (RFC 8866): lines of one letter, `=` and a value. Each `m=` begins a medium's own.

pub type Line = (u8, Box<[u8]>);

pub struct Description {
    pub session: Vec<Line>,
    pub media: Vec<Line>,
}

impl Description {
    pub fn read(body: &[u8]) -> Option<Self> {
        let line = |line: &[u8]| match line.trim_ascii() {
            [letter, b'=', value @ ..] => Some((*letter, value.into())),
            _ => None,
        };
        let mut session: Vec<Line> = body.split(|&byte| byte == b'\n').filter_map(line).collect();
        let media =
            session.split_off(session.iter().position(|line| line.0 == b'm').unwrap_or(session.len()));
        (session.first()?.0 == b'v').then_some(Self { session, media })
    }
}

pub fn values(lines: &[Line], letter: u8) -> impl Iterator<Item = &[u8]> {
    lines.iter().filter(move |line| line.0 == letter).map(|line| &*line.1)
}
