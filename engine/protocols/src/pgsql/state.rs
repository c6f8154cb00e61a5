//! What is kept of a request and its response: the members of their record.

use linsang_app::{Progress, Transaction, omissions};
use linsang_base::Direction;
use linsang_base::json::Json;

/// Of one list, more parameters than this are not kept, nor more bytes of each name and value.
const MOST_PARAMETERS: usize = 128;
const LONGEST_PARAMETER: usize = 1024;

type Parameter = (String, Box<[u8]>);

pub enum Value {
    Word(&'static str),
    Text(Box<[u8]>),
    Password(Box<[u8]>),
    Number(u64),
    Flag(bool),
    Parameters { list: Vec<Parameter>, size: usize },
    Object(Members),
}

/// Each key is there once, so that however many messages make up a response, it stays small.
#[derive(Default)]
pub struct Members(Vec<(&'static str, Value)>);

impl Members {
    fn entry(&mut self, key: &'static str, initial: Value) -> &mut Value {
        let at = self.0.iter().position(|member| member.0 == key).unwrap_or_else(|| {
            self.0.push((key, initial));
            self.0.len() - 1
        });
        &mut self.0[at].1
    }

    pub fn set(&mut self, key: &'static str, value: Value) {
        *self.entry(key, Value::Flag(false)) = value;
    }

    pub fn set_text(&mut self, key: &'static str, text: &[u8]) {
        self.set(key, Value::Text(text.into()));
    }

    pub fn set_number(&mut self, key: &'static str, number: impl Into<u64>) {
        self.set(key, Value::Number(number.into()));
    }

    /// Names the message.
    pub fn say(&mut self, word: &'static str) {
        self.set("message", Value::Word(word));
    }

    pub fn count(&mut self, key: &'static str, more: usize) {
        if let Value::Number(total) = self.entry(key, Value::Number(0)) {
            *total += more as u64;
        }
    }

    pub fn object(&mut self, key: &'static str) -> Option<&mut Self> {
        if let Value::Object(members) = self.entry(key, Value::Object(Self::default())) {
            Some(members)
        } else {
            None
        }
    }

    pub fn add_parameter(&mut self, key: &'static str, name: &[u8], value: &[u8]) {
        omissions::note_if(
            name.len().max(value.len()) > LONGEST_PARAMETER,
            "the length of a PostgreSQL parameter",
        );
        let [name, value] = [name, value].map(|text| &text[..text.len().min(LONGEST_PARAMETER)]);
        let name = match name {
            b"DateStyle" => "date_style".into(),
            b"IntervalStyle" => "interval_style".into(),
            b"TimeZone" => "time_zone".into(),
            other => String::from_utf8_lossy(other).into_owned(),
        };
        match self.entry(key, Value::Parameters { list: Vec::new(), size: 0 }) {
            Value::Parameters { list, size } if list.len() < MOST_PARAMETERS => {
                *size += size_of::<Parameter>() + name.len() + value.len();
                list.push((name, value.into()));
            }
            _ => omissions::note("PostgreSQL parameters"),
        }
    }

    fn size(&self) -> usize {
        let of_value = |value: &Value| match value {
            Value::Text(text) | Value::Password(text) => text.len(),
            Value::Parameters { size, .. } => *size,
            Value::Object(members) => members.size(),
            Value::Word(_) | Value::Number(_) | Value::Flag(_) => 0,
        };
        self.0.iter().map(|member| size_of_val(member) + of_value(&member.1)).sum()
    }

    pub fn text(&self, key: &str) -> Option<&[u8]> {
        self.0.iter().find_map(|member| match member {
            (own, Value::Text(text)) if *own == key => Some(&**text),
            _ => None,
        })
    }

    /// Writes nothing if there are none.
    pub fn write(&self, key: &str, passwords: bool, json: &mut Json) {
        if self.0.is_empty() {
            return;
        }
        json.object(key);
        for (key, value) in &self.0 {
            match value {
                Value::Word(word) => _ = json.field(key, *word),
                Value::Password(_) if !passwords => _ = json.field("password_redacted", true),
                Value::Text(text) | Value::Password(text) => _ = json.field(key, &**text),
                Value::Number(number) => _ = json.field(key, *number),
                Value::Flag(flag) => _ = json.field(key, *flag),
                Value::Object(members) => members.write(key, passwords, json),
                Value::Parameters { list, .. } => {
                    json.array(key);
                    list.iter().for_each(|(name, value)| {
                        _ = json.begin_object().key(name).item(&**value).end_object()
                    });
                    json.end_array();
                }
            }
        }
        json.end_object();
    }
}

#[derive(Default)]
pub struct Exchange {
    pub request: Members,
    pub response: Members,
    pub is_asked: bool,
    pub is_answered: bool,
}

impl Transaction for Exchange {
    fn progress(&self, direction: Direction) -> Progress {
        (self.is_answered || (direction == Direction::ToServer && self.is_asked)).into()
    }

    fn size(&self) -> usize {
        self.request.size() + self.response.size()
    }
}
