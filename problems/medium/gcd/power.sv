// Stein's algorithm, dropping all trailing zeros in each step and stopping at a 1, so a pair takes
// about three steps. An odd number is kept without its bit 0. The shifters cost area.
module gcd (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  output logic       in_ready,
  input  logic [7:0] a,
  input  logic [7:0] b,
  output logic       out_valid,
  input  logic       out_ready,
  output logic [7:0] divisor
);
  function automatic logic [7:0] lowest(input logic [7:0] v);
    for (int i = 0; i < 8; i++) lowest[i] = v[i] && (v & ~(8'hff << i)) == 8'd0;
  endfunction

  // What lies above the one-hot `place`.
  function automatic logic [6:0] above(input logic [7:0] v, input logic [7:0] place);
    for (int i = 0; i < 7; i++) above[i] = |(place & v >> i + 1);
  endfunction

  logic [7:0] a_held, b_held, twos, more, less, lone;
  logic [6:0] x_q, y_q, differ, gap, odd;
  logic       busy_q, equal;

  // The source holds its inputs until the result is taken.
  assign a_held = a & {8{in_valid}};
  assign b_held = b & {8{in_valid}};
  assign twos   = lowest(a_held | b_held);
  assign lone   = (a_held & {8{b_held == 8'd0}}) | (b_held & {8{a_held == 8'd0}});

  // Bit i of `more` says that x is more than y below bit i.
  always @* begin
    {more[0], less[0]} = 2'b00;
    for (int i = 0; i < 7; i++) begin
      more[i+1] = (x_q[i] && !y_q[i]) || (!differ[i] && more[i]);
      less[i+1] = (y_q[i] && !x_q[i]) || (!differ[i] && less[i]);
    end
  end

  assign differ = x_q ^ y_q;
  assign equal  = differ == 7'd0;
  assign gap    = differ ^ (more[7] ? less[6:0] : more[6:0]);
  assign odd    = y_q & {7{equal}};

  assign out_valid = busy_q && (equal || x_q == 7'd0 || y_q == 7'd0);
  assign in_ready  = out_valid && out_ready;

  always @* begin
    divisor = lone;
    for (int i = 0; i < 8; i++) divisor = divisor | (({odd, 1'b1} << i) & {8{twos[i]}});
  end

  logic busy_clk, y_clk;

  logic x_en_l, x_clk;
  always_latch if (!clk) x_en_l = in_valid && !out_valid;
  assign x_clk = clk & x_en_l;

  logic y_en_l;
  always_latch if (!x_clk) y_en_l = !(busy_q && more[7]);
  assign y_clk = x_clk & y_en_l;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  assign busy_clk = clk || !(rst || in_ready || (in_valid && !busy_q));

  always_ff @(posedge busy_clk) busy_q <= !rst && !busy_q;
  always_ff @(posedge y_clk) y_q <= busy_q ? x_q : above(b_held, lowest(b_held));

  always_ff @(posedge x_clk) begin
    x_q <= busy_q ? above(8'(gap), lowest(8'(differ))) : above(a_held, lowest(a_held));
  end
endmodule
