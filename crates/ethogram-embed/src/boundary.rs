//! What every call does: it checks its pointers, and turns errors and panics into a status.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ethogram_graph::{Error, StepError};

/// How a call went.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EthogramStatus {
    /// It worked.
    Ok = 0,
    /// The case is over. The next step begins a new one.
    Ended = 1,
    /// Every way on is forbidden. The agent is as it was.
    Blocked = 2,
    /// A pointer is NULL, a name is unknown or a value is out of range. Nothing has changed.
    BadArgument = 3,
    /// The text is no model that can be run.
    BadModel = 4,
    /// The text is no saved agent, or does not suit the population.
    BadSave = 5,
    /// A case took 100 million steps. The agent is at the start again.
    TooManySteps = 6,
    /// A fault in Ethogram. Free the agent.
    Internal = 7,
}

pub(crate) struct Failure(pub(crate) EthogramStatus, pub(crate) String);

/// Where a call puts a result.
pub(crate) type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(EthogramStatus::BadArgument, error.to_string())
    }
}

impl From<StepError> for Failure {
    fn from(error: StepError) -> Self {
        let is_blocked = error == StepError::Blocked;
        let status =
            if is_blocked { EthogramStatus::Blocked } else { EthogramStatus::TooManySteps };
        Self(status, error.to_string())
    }
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// What went wrong in this thread's last failed call. It is valid until the next one fails.
#[unsafe(no_mangle)]
pub extern "C" fn ethogram_error_message() -> *const c_char {
    MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

pub(crate) fn guarded(call: impl FnOnce() -> Result<(), Failure>) -> EthogramStatus {
    let Failure(status, message) = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => return EthogramStatus::Ok,
        Ok(Err(failure)) => failure,
        Err(_) => Failure(EthogramStatus::Internal, "a fault in Ethogram; please report it".into()),
    };
    _ = MESSAGE.try_with(|own| own.replace(c_text(&message)));
    status
}

pub(crate) fn given<T>(pointer: Option<T>, name: &str) -> Result<T, Failure> {
    pointer.ok_or_else(|| Failure(EthogramStatus::BadArgument, format!("{name} is NULL")))
}

/// # Safety
/// `pointer` is NULL, or text with a 0 byte at its end that lasts for the call.
pub(crate) unsafe fn optional_text<'a>(
    pointer: *const c_char,
    name: &str,
) -> Result<Option<&'a str>, Failure> {
    // SAFETY: as the caller has promised.
    let text = (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_str());
    text.transpose()
        .map_err(|_| Failure(EthogramStatus::BadArgument, format!("{name} is not UTF-8")))
}

/// # Safety
/// As for [`optional_text`].
pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str, Failure> {
    // SAFETY: as the caller has promised.
    given(unsafe { optional_text(pointer, name) }?, name)
}

/// C would take a 0 byte for the end.
pub(crate) fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

#[test]
fn a_panic_becomes_a_status_and_a_message() {
    assert_eq!(guarded(|| panic!("on purpose")), EthogramStatus::Internal);
    assert!(MESSAGE.with_borrow(|own| own.to_string_lossy().contains("a fault in Ethogram")));
}
