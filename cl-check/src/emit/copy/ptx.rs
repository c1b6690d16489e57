//! The functions that a copy for NVIDIA's GPUs needs in PTX.

use crate::rewrite::FaultLog;

pub const GENERIC: &str = "__clk_generic";

/// Gives the address of a `constant` string that `printf` needs. The driver does that only for a literal.
pub fn generic() -> String {
    format!(
        "static inline ulong {GENERIC}(ulong address) {{ \
         __asm__(\"cvta.const.u64 %0, %0;\" : \"+l\"(address)); return address; }}"
    )
}

/// Does what `rewrite::ending` does, and ends the work-item. Written in C, it would make the helpers that
/// call it too large to be inlined.
pub fn exit() -> String {
    let name = FaultLog::EXIT;
    let records = FaultLog::RECORDS;
    let record_bytes = 8 * FaultLog::RECORD_WORDS;
    let stop_word = 4 * FaultLog::STOP_WORD;
    let mut ptx = format!(
        "{{ .reg .pred is_first; .reg .b32 own, earlier; .reg .b64 record; \
         cvt.u32.u64 own, %0; \
         st.global.u32 [%7+{stop_word}], own; \
         atom.global.exch.b32 earlier, [%7], own; \
         setp.ne.u32 is_first, earlier, own; \
         rem.u64 record, %0, {records}; \
         mad.lo.u64 record, record, {record_bytes}, %8; "
    );
    for word in 0..FaultLog::RECORD_WORDS {
        ptx += &format!("@is_first st.global.u64 [record+{}], %{word}; ", 8 * word);
    }
    ptx += "exit; }";
    format!(
        "static inline void {name}(global uint* board, global ulong* records, \
         ulong launch, uint code, ulong at, ulong size) {{ \
         __asm__ volatile(\"{ptx}\" :: \"l\"(launch), \"l\"((ulong)code), \"l\"(at), \"l\"(size), \
         \"l\"(get_global_id(0)), \"l\"(get_global_id(1)), \"l\"(get_global_id(2)), \
         \"l\"(board), \"l\"(records)); \
         __builtin_unreachable(); }}"
    )
}
