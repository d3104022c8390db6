reo_rt::reo! {
    dataflow NineClocks {
        input c0: bool; input x0: u8 when c0;
        input c1: bool; input x1: u8 when c1;
        input c2: bool; input x2: u8 when c2;
        input c3: bool; input x3: u8 when c3;
        input c4: bool; input x4: u8 when c4;
        input c5: bool; input x5: u8 when c5;
        input c6: bool; input x6: u8 when c6;
        input c7: bool; input x7: u8 when c7;
        input c8: bool; input x8: u8 when c8;
    }
}

macro_rules! wide {
    ($($port:ident)*) => {
        reo_rt::reo! { automaton Wide { $(input $port: u8;)* state Only { on ($($port),*); } } }
    };
}
wide! {
    p0 p1 p2 p3 p4 p5 p6 p7 p8 p9 p10 p11 p12 p13 p14 p15
    p16 p17 p18 p19 p20 p21 p22 p23 p24 p25 p26 p27 p28 p29 p30 p31
    p32 p33 p34 p35 p36 p37 p38 p39 p40 p41 p42 p43 p44 p45 p46 p47
    p48 p49 p50 p51 p52 p53 p54 p55 p56 p57 p58 p59 p60 p61 p62 p63
    p64
}

fn main() {}
