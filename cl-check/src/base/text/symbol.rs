//! Interned spellings. Punctuators and keywords have fixed numbers, so the parser matches on integers.

/// A plain integer rather than a newtype: comparing those is a call in an unoptimised proc macro.
pub type Symbol = u32;

macro_rules! fixed_symbols {
    ($($name:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Fixed { $($name),* }
        /// The symbols that every interner starts with.
        #[allow(dead_code, reason = "some are only matched as part of a range")]
        pub mod sym { $(pub const $name: super::Symbol = super::Fixed::$name as super::Symbol;)* }
        const FIXED: &[&str] = &[$($text),*];
    };
}

fixed_symbols! {
    NONE ""
    L_PAREN "(" R_PAREN ")" L_BRACKET "[" R_BRACKET "]" L_BRACE "{" R_BRACE "}" DOT "." ARROW "->" PLUS_PLUS "++"
    MINUS_MINUS "--" AMP "&" STAR "*" PLUS "+" MINUS "-" TILDE "~" BANG "!" SLASH "/" PERCENT "%" SHL "<<" SHR ">>"
    LT "<" GT ">" LE "<=" GE ">=" EQ_EQ "==" NE "!=" CARET "^" PIPE "|" AMP_AMP "&&" PIPE_PIPE "||" QUESTION "?"
    COLON ":" SEMI ";" ELLIPSIS "..." EQ "=" STAR_EQ "*=" SLASH_EQ "/=" PERCENT_EQ "%=" PLUS_EQ "+=" MINUS_EQ "-="
    SHL_EQ "<<=" SHR_EQ ">>=" AMP_EQ "&=" CARET_EQ "^=" PIPE_EQ "|=" COMMA "," HASH "#" HASH_HASH "##"
    // Keywords that can start a declaration.
    VOID "void" CHAR "char" SHORT "short" INT "int" LONG "long" FLOAT "float" DOUBLE "double" HALF "half"
    BOOL "bool" SIGNED "signed" UNSIGNED "unsigned" STRUCT "struct" UNION "union" ENUM "enum" TYPEOF "__typeof__"
    CONST "const" VOLATILE "volatile" RESTRICT "restrict" GLOBAL "global" LOCAL "local" CONSTANT "constant"
    PRIVATE "private" GENERIC "generic" READ_ONLY "read_only" WRITE_ONLY "write_only" READ_WRITE "read_write"
    TYPEDEF "typedef" EXTERN "extern" STATIC "static" AUTO "auto" REGISTER "register" INLINE "inline"
    KERNEL "kernel" ATTRIBUTE "__attribute__" ALIGNAS "_Alignas" NORETURN "_Noreturn" PIPE_KEYWORD "pipe"
    IMAGE1D_T "image1d_t" IMAGE1D_ARRAY_T "image1d_array_t" IMAGE1D_BUFFER_T "image1d_buffer_t"
    IMAGE2D_T "image2d_t" IMAGE2D_ARRAY_T "image2d_array_t" IMAGE2D_DEPTH_T "image2d_depth_t"
    IMAGE2D_ARRAY_DEPTH_T "image2d_array_depth_t" IMAGE3D_T "image3d_t"
    // Other keywords.
    IF "if" ELSE "else" WHILE "while" DO "do" FOR "for" SWITCH "switch" CASE "case" DEFAULT "default" BREAK "break"
    CONTINUE "continue" GOTO "goto" RETURN "return" SIZEOF "sizeof" VEC_STEP "vec_step" ALIGNOF "_Alignof"
    TRUE "true" FALSE "false" OFFSETOF "__builtin_offsetof" ASM "__asm__" EXTENSION "__extension__" STATIC_ASSERT "_Static_assert"
    GENERIC_SELECTION "_Generic"
    // Not reserved.
    DEFINED "defined" VA_ARGS "__VA_ARGS__" VA_OPT "__VA_OPT__" PRAGMA_OPERATOR "_Pragma" LINE "__LINE__"
    FILE "__FILE__" COUNTER "__COUNTER__" ZERO "0" ONE "1"
}

/// Second spellings of keywords.
const ALIASES: &[(&str, Symbol)] = &[
    ("__global", sym::GLOBAL),
    ("__local", sym::LOCAL),
    ("__constant", sym::CONSTANT),
    ("__private", sym::PRIVATE),
    ("__generic", sym::GENERIC),
    ("__kernel", sym::KERNEL),
    ("__read_only", sym::READ_ONLY),
    ("__write_only", sym::WRITE_ONLY),
    ("__read_write", sym::READ_WRITE),
    ("__const", sym::CONST),
    ("__const__", sym::CONST),
    ("__volatile", sym::VOLATILE),
    ("__volatile__", sym::VOLATILE),
    ("__restrict", sym::RESTRICT),
    ("__restrict__", sym::RESTRICT),
    ("__inline", sym::INLINE),
    ("__inline__", sym::INLINE),
    ("__signed", sym::SIGNED),
    ("__signed__", sym::SIGNED),
    ("_Bool", sym::BOOL),
    ("__attribute", sym::ATTRIBUTE),
    ("__typeof", sym::TYPEOF),
    ("__alignof", sym::ALIGNOF),
    ("__alignof__", sym::ALIGNOF),
    ("__asm", sym::ASM),
];

/// The keyword that `symbol` spells, or `symbol` itself.
#[inline(always)]
pub fn canonical(symbol: Symbol) -> Symbol {
    let alias = (symbol as usize).wrapping_sub(FIXED.len());
    if alias < ALIASES.len() {
        ALIASES[alias].1
    } else {
        symbol
    }
}

/// Whether a canonical symbol is reserved.
#[inline(always)]
pub fn is_keyword(symbol: Symbol) -> bool {
    matches!(symbol, sym::VOID..=sym::GENERIC_SELECTION)
}

/// The bytes from which a symbol is long.
pub const LONG_SYMBOL: usize = 64;

pub struct Interner {
    pub has_long_symbol: bool,
    text: String,
    /// Symbol `n` is `text[ends[n]..ends[n + 1]]`.
    ends: Vec<u32>,
    /// Open addressing: a hash in the high half, the symbol in the low half, 0 when free.
    slots: Box<[u64]>,
}

impl Interner {
    pub fn new() -> Self {
        let mut interner = Self {
            has_long_symbol: false,
            text: String::with_capacity(4096),
            ends: vec![0, 0],
            slots: vec![0; 1024].into(),
        };
        for text in FIXED[1..]
            .iter()
            .chain(ALIASES.iter().map(|alias| &alias.0))
        {
            interner.intern(text);
        }
        interner
    }

    pub fn len(&self) -> usize {
        self.ends.len() - 1
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        let ends = self.ends.as_slice();
        &self.text[ends[symbol as usize] as usize..ends[symbol as usize + 1] as usize]
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.probe(text.as_bytes(), 0, text.len()).ok()
    }

    pub fn intern(&mut self, text: &str) -> Symbol {
        self.intern_range(text, 0, text.len())
    }

    /// Interns `text[start..end]` without the cost of slicing it when it is known.
    pub fn intern_range(&mut self, text: &str, start: usize, end: usize) -> Symbol {
        let (slot, hash) = match self.probe(text.as_bytes(), start, end) {
            Ok(symbol) => return symbol,
            Err(free) => free,
        };
        let symbol = self.len() as Symbol;
        self.has_long_symbol |= end - start >= LONG_SYMBOL;
        self.text.push_str(&text[start..end]);
        self.ends.push(self.text.len() as u32);
        self.slots[slot] = u64::from(hash) << 32 | u64::from(symbol);
        if self.len() * 2 > self.slots.len() {
            self.grow();
        }
        symbol
    }

    /// The symbol, or else the free slot for it and its hash.
    fn probe(&self, bytes: &[u8], start: usize, end: usize) -> Result<Symbol, (usize, u32)> {
        if start == end {
            return Ok(sym::NONE);
        }
        let mut hash = 0x811c_9dc5_u64;
        let mut at = start;
        while at < end {
            hash = ((hash ^ bytes[at] as u64) * 0x0100_0193) & 0xffff_ffff;
            at += 1;
        }
        hash ^= hash >> 15;
        let (known, ends, mask) = (
            self.text.as_bytes(),
            self.ends.as_slice(),
            self.slots.len() - 1,
        );
        let mut slot = hash as usize & mask;
        while self.slots[slot] != 0 {
            let symbol = self.slots[slot] as u32 as usize;
            if self.slots[slot] >> 32 == hash
                && (ends[symbol + 1] - ends[symbol]) as usize == end - start
            {
                let (mut ours, mut theirs) = (ends[symbol] as usize, start);
                while theirs < end && known[ours] == bytes[theirs] {
                    ours += 1;
                    theirs += 1;
                }
                if theirs == end {
                    return Ok(symbol as Symbol);
                }
            }
            slot = (slot + 1) & mask;
        }
        Err((slot, hash as u32))
    }

    fn grow(&mut self) {
        let mut slots = vec![0; self.slots.len() * 4].into_boxed_slice();
        let mask = slots.len() - 1;
        for &entry in self.slots.iter().filter(|&&entry| entry != 0) {
            let mut slot = (entry >> 32) as usize & mask;
            while slots[slot] != 0 {
                slot = (slot + 1) & mask;
            }
            slots[slot] = entry;
        }
        self.slots = slots;
    }
}

/// A table indexed by symbol, in which 0 means no entry.
#[derive(Default)]
pub struct SymbolTable(Box<[u32]>);

impl SymbolTable {
    #[inline(always)]
    pub fn get(&self, symbol: Symbol) -> u32 {
        if (symbol as usize) < self.0.len() {
            self.0[symbol as usize]
        } else {
            0
        }
    }

    pub fn set(&mut self, symbol: Symbol, value: u32) {
        if symbol as usize >= self.0.len() {
            let mut grown = std::mem::take(&mut self.0).into_vec();
            grown.resize(symbol as usize * 2 + 256, 0);
            self.0 = grown.into();
        }
        self.0[symbol as usize] = value;
    }
}
