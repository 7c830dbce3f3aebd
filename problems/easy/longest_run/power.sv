// Looks for a run of every length at once. Long runs are rare, so most of those gates and the two
// top flops seldom move. Between words every other bit is held at zero, which breaks all runs. It
// takes more gates.
module longest_run (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [15:0] word,
  output logic        out_valid,
  output logic [4:0]  length
);
  logic [15:0] starts, ones, run2, run4;
  logic [16:1] at_least;
  logic [4:0]  best;
  logic [2:0]  low_q;
  logic [1:0]  high_q;

  always @* begin
    ones = word & {8{in_valid, 1'b1}};
    run2 = ones & ones >> 1;
    run4 = run2 & run2 >> 2;
    at_least[1] = |ones;
    at_least[2] = |run2;

    // Three ones are two pairs that overlap, and one of those starts at an odd place.
    at_least[3] = |(run2 & 16'haaaa & (run2 << 1 | run2 >> 1));
    starts      = run4;
    for (int n = 4; n <= 16; n++) begin
      at_least[n] = |starts;
      starts      = starts & starts >> 1;
    end
    best = {at_least[16], 4'd0};
    for (int b = 0; b < 4; b++) begin
      for (int n = 1 << b; n < 16; n += 2 << b) begin
        best[b] = best[b] || (at_least[n] && !at_least[n+(1<<b)]);
      end
    end
  end

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic valid_clk, low_clk, high_clk;

  assign valid_clk = clk || !(rst || in_valid != out_valid);
  assign low_clk   = clk || !(rst || in_valid);
  assign high_clk  = low_clk || !(rst || at_least[8] || |high_q);

  always_ff @(posedge valid_clk) out_valid <= in_valid && !rst;
  always_ff @(posedge low_clk) low_q <= best[2:0];
  always_ff @(posedge high_clk) high_q <= best[4:3];

  assign length = {high_q, low_q};
endmodule
