// The input register is clocked only for a valid byte, so the coder behind it rests while idle.
// Bits that seldom change are clocked only when they do, which takes three more clock gates.
module line_coder_8b10b (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [7:0] data,
  input  logic       control,
  output logic       out_valid,
  output logic [9:0] code,
  output logic       error
);
  logic [7:0] data_q;
  logic       control_q, positive_q;
  logic a, b, c, d, e, f, g, h;
  logic none, one, two, three, all, x7, x24, x28, y7, special;

  // How many of the low four bits are set decides nearly everything.
  assign {h, g, f, e, d, c, b, a} = data_q;
  assign none    = !a && !b && !c && !d;
  assign all     = a && b && c && d;
  assign one     = !none && !(a && b || c && d || (a || b) && (c || d));
  assign three   = (a && b || c && d) && (a || b) && (c || d) && !all;
  assign two     = !(none || one || three || all);
  assign x7      = three && !d && !e;
  assign x24     = one && d && e;
  assign x28     = !a && !b && c && d && e;
  assign y7      = f && g && h;
  assign special = control_q && (x28 || y7 && three && e);

  logic [5:0] six;
  logic [3:0] four;
  logic       light, heavy, between, alternate, invert_six, invert_four, flip;

  // `six` is the form of the block that is closest to the data. It may be light or heavy in ones.
  assign six = {
    a,
    b && !all || none,
    c || none || x24,
    d && !all,
    (e || one) && !x24,
    e ? none || all || one && !d || control_q && x28 : two
  };
  assign light      = !e && (none || one || all) || x24;
  assign heavy      = e && (none || three || all) || control_q && x28;
  assign invert_six = positive_q ? heavy || x7 : light;
  assign between    = positive_q ^ (light || heavy);

  assign alternate   = y7 && (special || (positive_q ? three && d && !e : one && !d && e));
  assign four        = {f && !alternate, g || !f && !h, h, (f ^ g) && !h || alternate};
  assign invert_four = between ? f && g : !f && !g || (f ^ g) && control_q && x28;
  assign flip        = (light || heavy) ^ (!f && !g || y7);

  assign code  = {six ^ {6{invert_six}}, four ^ {4{invert_four}}};
  assign error = control_q && !special;

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic byte_clk, control_clk, fresh_clk, valid_clk, fresh_q;
  assign byte_clk    = clk || !(rst || in_valid);
  assign control_clk = byte_clk || !(rst || control != control_q);
  assign fresh_clk   = byte_clk || !(rst || fresh_q);
  assign valid_clk   = clk || !(rst || in_valid != out_valid);

  // The disparity passes over a byte when the next one comes. `fresh_q` says that there is none.
  always_ff @(posedge byte_clk) begin
    data_q     <= data;
    positive_q <= !fresh_q && positive_q != flip;
  end

  always_ff @(posedge control_clk) control_q <= control;
  always_ff @(posedge fresh_clk) fresh_q <= rst;
  always_ff @(posedge valid_clk) out_valid <= !rst && in_valid;
endmodule
