//! The system's allocator, with two changes: very large inputs get huge pages, and running out of memory, as under
//! `ulimit -v`, gives a message and an intact terminal instead of an abort. docs/performance.md has the gain.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::tui::restore_terminal;

/// Two huge pages, so that at least one lies wholly inside the allocation.
const LEAST_FOR_HUGE_PAGES: usize = 4 << 20;
/// An allocation of this size shows that huge pages will pay. A virtual machine often has to fetch them from its host
/// first, which costs a smaller input more than it gains.
const SIGN_OF_LARGE_INPUT: usize = 128 << 20;

static IS_INPUT_LARGE: AtomicBool = AtomicBool::new(false);

struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

// SAFETY: every call goes to the system's allocator unchanged, and a failure ends the process without unwinding.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        prepared(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        prepared(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        prepared(unsafe { System.realloc(memory, layout, size) }, size)
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}

#[inline]
fn prepared(memory: *mut u8, size: usize) -> *mut u8 {
    if memory.is_null() {
        exit();
    }
    if size >= SIGN_OF_LARGE_INPUT {
        IS_INPUT_LARGE.store(true, Ordering::Relaxed);
    }
    if size >= LEAST_FOR_HUGE_PAGES && IS_INPUT_LARGE.load(Ordering::Relaxed) {
        ask_for_huge_pages(memory, size);
    }
    memory
}

/// Graph walks and address tables jump all over their columns, and with small pages mostly wait for the page tables.
#[cfg(target_os = "linux")]
#[cold]
fn ask_for_huge_pages(memory: *mut u8, size: usize) {
    use rustix::mm::{Advice, madvise};

    let offset = memory.addr() % rustix::param::page_size();
    let first_page = memory.wrapping_sub(offset).cast();
    // SAFETY: the range is the pages that hold this allocation, and the advice changes neither contents nor access.
    unsafe { madvise(first_page, offset + size, Advice::LinuxHugepage) }.ok();
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages(_memory: *mut u8, _size: usize) {}

#[cold]
fn exit() -> ! {
    const MESSAGE: &[u8] =
        b"v8scope: out of memory; a heap snapshot needs about twice its size, and a log less\n";
    static IS_EXITING: AtomicBool = AtomicBool::new(false);

    // Restoring the terminal may itself run out of memory, and come here again.
    let was_exiting = IS_EXITING.swap(true, Ordering::Relaxed);
    if !was_exiting {
        restore_terminal();
        std::io::stderr().write_all(MESSAGE).ok();
    }
    std::process::exit(super::ERROR.into())
}
