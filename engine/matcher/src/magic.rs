//! File types, from libmagic. It is loaded when first asked, so nobody else needs it installed.

use libloading::Library;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::LazyLock;

type Cookie = *mut c_void;

struct Api {
    open: unsafe extern "C" fn(c_int) -> Cookie,
    load: unsafe extern "C" fn(Cookie, *const c_char) -> c_int,
    buffer: unsafe extern "C" fn(Cookie, *const u8, usize) -> *const c_char,
    close: unsafe extern "C" fn(Cookie),
    _library: Library,
}

static API: LazyLock<Option<Api>> = LazyLock::new(|| {
    // SAFETY: the signatures are those of libmagic(3), and the library stays loaded beside its functions.
    unsafe {
        let library = Library::new("libmagic.so.1").ok()?;
        let (open, load) = (*library.get(b"magic_open").ok()?, *library.get(b"magic_load").ok()?);
        let (buffer, close) = (*library.get(b"magic_buffer").ok()?, *library.get(b"magic_close").ok()?);
        Some(Api { open, load, buffer, close, _library: library })
    }
});

/// One thread's, since a cookie may not be shared.
struct Magic(&'static Api, Cookie);

impl Magic {
    fn new() -> Option<Self> {
        let api = API.as_ref()?;
        // SAFETY: no flags are valid flags.
        let magic = Self(api, Some(unsafe { (api.open)(0) }).filter(|cookie| !cookie.is_null())?);
        // SAFETY: the cookie is open, and a null path names the system's database.
        (unsafe { (api.load)(magic.1, std::ptr::null()) } == 0).then_some(magic)
    }
}

impl Drop for Magic {
    fn drop(&mut self) {
        // SAFETY: the cookie is open, and is not used again.
        unsafe { (self.0.close)(self.1) }
    }
}

thread_local! {
    static MAGIC: Option<Magic> = Magic::new();
}

pub fn can_describe_files() -> bool {
    MAGIC.with(Option::is_some)
}

pub fn describe_file(start: &[u8]) -> Option<Box<[u8]>> {
    MAGIC.with(|magic| {
        let Magic(api, cookie) = magic.as_ref().filter(|_| !start.is_empty())?;
        // SAFETY: the result is null or a C string, which is copied before the cookie's next use.
        unsafe {
            let text = (api.buffer)(*cookie, start.as_ptr(), start.len());
            (!text.is_null()).then(|| CStr::from_ptr(text).to_bytes().into())
        }
    })
}
