//! The caller's memory: pointers that must not be null, arrays, buffers, text and size-tagged settings.

use std::cell::Cell;
use std::ffi::CStr;
use std::thread::LocalKey;

use crate::prelude::*;

/// What a pointer points to, or an error that names it.
macro_rules! need {
    ($pointer:ident) => {
        $pointer.ok_or_else(|| Fault::null(stringify!($pointer)))?
    };
}

/// The same for settings, whose size is checked.
macro_rules! settings {
    ($pointer:ident) => {{
        let settings = need!($pointer);
        $crate::memory::check_size(stringify!($pointer), settings, settings.struct_size as usize)?
    }};
}

pub(crate) use {need, settings};

/// Checks the `struct_size` of settings that have only ever had one size. For a struct that has grown, see `files.rs`.
#[inline(always)]
pub(crate) fn check_size<'a, T>(name: &str, settings: &'a T, size: usize) -> Result<&'a T> {
    #[cold]
    fn refuse(name: &str, size: usize, known: usize) -> Fault {
        let cause = "call its _init function, and use a library no older than the header";
        Fault::new(tc_status::TcErrorSize, format!("`{name}` has a size of {size}, not {known}: {cause}"))
    }
    if size == size_of::<T>() { Ok(settings) } else { Err(refuse(name, size, size_of::<T>())) }
}

/// Writes the defaults of a struct, if the caller's has room for just them.
pub(crate) fn init<T: Copy>(settings: Option<&mut MaybeUninit<T>>, size: usize, defaults: T) -> Result {
    put(need!(settings), *check_size("settings", &defaults, size)?)
}

#[inline(always)]
pub(crate) fn put<T>(place: &mut MaybeUninit<T>, value: impl Into<T>) -> Result {
    place.write(value.into());
    Ok(())
}

fn check_array<T>(name: &str, start: *const T, count: usize) -> Result {
    if start.is_null() {
        Err(Fault::null(name))
    } else if !start.is_aligned() || count > isize::MAX as usize / size_of::<T>() {
        Err(Fault::value(format!("`{name}` is misaligned, or cannot hold {count} items")))
    } else {
        Ok(())
    }
}

/// `start` must be null, or point to `count` values that stay unchanged for `'a`.
#[inline]
pub(crate) unsafe fn input<'a, T>(name: &str, start: *const T, count: usize) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_array(name, start, count)?;
    // SAFETY: checked above, and promised by the caller.
    Ok(unsafe { std::slice::from_raw_parts(start, count) })
}

/// `start` must be null, or point to `count` values that nothing else uses for `'a`.
#[inline]
pub(crate) unsafe fn in_place<'a, T>(name: &str, start: *mut T, count: usize) -> Result<&'a mut [T]> {
    if count == 0 {
        return Ok(&mut []);
    }
    check_array(name, start, count)?;
    // SAFETY: checked above, and promised by the caller.
    Ok(unsafe { std::slice::from_raw_parts_mut(start, count) })
}

/// As [`in_place`], but the room need not be initialised.
#[inline]
pub(crate) unsafe fn output<'a, T>(
    name: &str,
    start: *mut T,
    count: usize,
) -> Result<&'a mut [MaybeUninit<T>]> {
    // SAFETY: promised by the caller.
    unsafe { in_place(name, start.cast(), count) }
}

/// `start` must be null, or point to a string that ends in NUL and stays unchanged for `'a`.
pub(crate) unsafe fn text<'a>(name: &str, start: *const c_char) -> Result<&'a str> {
    check_array(name, start, 1)?;
    // SAFETY: checked above, and promised by the caller.
    let bytes = unsafe { CStr::from_ptr(start) };
    bytes.to_str().map_err(|error| Fault::value(format!("`{name}` is not UTF-8: {error}")))
}

/// The caller's buffer for a list of results, and the place for how many there are.
pub(crate) struct List<'a, T> {
    room: &'a mut [MaybeUninit<T>],
    count: Option<&'a mut MaybeUninit<usize>>,
}

impl<'a, T> List<'a, T> {
    /// The promise is that of [`output`]. Only a caller who gives no room may do without the count.
    pub(crate) unsafe fn new(
        start: *mut T,
        capacity: usize,
        count: Option<&'a mut MaybeUninit<usize>>,
    ) -> Result<Self> {
        if capacity > 0 && count.is_none() {
            return Err(Fault::null("count"));
        }
        // SAFETY: promised by the caller.
        Ok(Self { room: unsafe { output("buffer", start, capacity) }?, count })
    }

    pub(crate) fn fill(self, items: impl IntoIterator<Item: Into<T>, IntoIter: ExactSizeIterator>) -> Result {
        let items = items.into_iter();
        self.count.map(|count| count.write(items.len()));
        self.room.iter_mut().zip(items).try_for_each(|(place, item)| put(place, item))
    }
}

/// The caller's buffer for a string.
pub(crate) struct Text<'a> {
    room: &'a mut [MaybeUninit<u8>],
    length: Option<&'a mut MaybeUninit<usize>>,
}

impl<'a> Text<'a> {
    /// The promise is that of [`output`].
    pub(crate) unsafe fn new(
        start: *mut c_char,
        capacity: usize,
        length: Option<&'a mut MaybeUninit<usize>>,
    ) -> Result<Self> {
        // SAFETY: promised by the caller.
        Ok(Self { room: unsafe { output("text", start.cast(), capacity) }?, length })
    }

    pub(crate) fn fill(self, text: &str) -> Result {
        self.length.map(|length| length.write(text.len()));
        let kept = &text[..text.floor_char_boundary(self.room.len().saturating_sub(1))];
        self.room.iter_mut().zip(kept.bytes().chain([0])).try_for_each(|(place, byte)| put(place, byte))
    }
}

/// Lends a thread's reusable list. A query within a callback finds it gone, and makes its own.
#[inline]
pub(crate) fn scratch<T: Default, R>(key: &'static LocalKey<Cell<T>>, work: impl FnOnce(&mut T) -> R) -> R {
    let mut list = key.try_with(Cell::take).unwrap_or_default();
    let result = work(&mut list);
    // A thread that is ending has nowhere to keep it.
    let _ = key.try_with(|place| place.set(list));
    result
}
