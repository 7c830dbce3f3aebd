// Each bit is written to a latch of its own, and the filter is one weighted sum of 22 bits, which
// change only once in eight samples. So almost nothing moves in between, but the sum is large.
module cic_decimator (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic       pulse,
  output logic       out_valid,
  output logic [9:0] level
);
  logic [21:0] window_q;
  logic [7:1]  block_l;
  logic [2:0]  phase;
  logic        ones_q, twos_q, fours_q, sample_clk, pair_clk, four_clk, block_clk;

  assign phase = {fours_q, twos_q, ones_q};

  // The enables change only while the clock is high, so they need no latches.
  assign sample_clk = !clk && (rst || in_valid);
  assign pair_clk   = sample_clk && (rst || ones_q);
  assign four_clk   = pair_clk && (rst || twos_q);
  assign block_clk  = four_clk && (rst || fours_q);

  // Each half of the latches sees only its own bits.
  logic [1:0] halves;
  assign halves = {fours_q, !fours_q} & {2{in_valid && pulse}};

  for (genvar i = 0; i < 7; i++) begin : g_bit
    // It opens on the rarest clock that its phase has.
    logic open;
    if (i == 3) assign open = four_clk && !fours_q;
    else if (i % 2 == 1) assign open = pair_clk && phase[2:1] == 2'(i / 2);
    else assign open = sample_clk && phase == 3'(i);

    always_latch if (open) block_l[7-i] <= halves[i/4];
  end

  // These flops are clocked only when they change.
  logic valid_clk;
  assign valid_clk = clk || !(rst || out_valid || (in_valid && &phase));

  always_ff @(posedge valid_clk) out_valid <= !rst && !out_valid;
  always_ff @(negedge sample_clk) ones_q <= !rst && !ones_q;
  always_ff @(negedge pair_clk) twos_q <= !rst && !twos_q;
  always_ff @(negedge four_clk) fours_q <= !rst && !fours_q;

  always_ff @(negedge block_clk) window_q <=
      {window_q[13:8], rst ? 16'd0 : {window_q[7:0], block_l, pulse}};

  // The weights are 1, 3, 6, 10, 15, 21, 28, 36, 42, 46 and 48, and back again. `one` and `two` say
  // how many of a weight's two bits are set, and count21 takes in the weights 21 and 42.
  logic [10:0] near, far, one, two, any;
  logic [2:0]  count21;

  for (genvar i = 0; i < 11; i++) assign {near[i], far[i]} = {window_q[i], window_q[21-i]};
  assign {one, two, any} = {near ^ far, near & far, near | far};
  assign count21         = {two[8] || (two[5] && one[8]), two[5] != one[8], one[5]};

  // Each binary one of a weight puts `one` in its column and `two` in the next. Where they meet
  // they make `any`.
  logic [5:0] into3, into4, into5;
  logic [4:0] into6;
  logic [3:0] into2, into7;
  logic [1:0] into1, into8;

  column #(4) column0 ({one[0], one[1], one[4], count21[0]}, level[0], into1);
  column #(9) column1 (
    {into1, count21[1], one[2], one[3], one[9], two[0], any[1], any[4]}, level[1], into2
  );
  column #(13) column2 (
    {into2, count21[2], count21[0], one[6], one[7], two[1], any[2], two[3], any[4], any[9]},
    level[2], into3
  );
  column #(13) column3 (
    {into3, count21[1], one[3], two[2], any[4], any[6], two[7], any[9]}, level[3], into4
  );
  column #(13) column4 (
    {into4, count21[2], count21[0], one[10], two[3], two[4], any[6], two[9]}, level[4], into5
  );
  column #(11) column5 ({into5, count21[1], one[7], one[9], two[6], any[10]}, level[5], into6);
  column #(9) column6 ({into6, count21[2], two[7], two[9], two[10]}, level[6], into7);
  column #(4) column7 (into7, level[7], into8);
  column #(2) column8 (into8, level[8], level[9]);
endmodule

// Adds N bits of one weight. They queue for full adders, bit 0 first, and each sum joins the queue.
module column #(
  parameter int N = 3
) (
  input  logic [N-1:0]   bits,
  output logic           sum,
  output logic [N/2-1:0] carries
);
  localparam int Adders = N / 2;

  logic [3*Adders:0] queue;
  logic              a, b, c;

  always @* begin
    queue = (3 * Adders + 1)'(bits) << (N + 1) % 2;
    for (int k = 0; k < Adders; k++) begin
      {c, b, a}           = queue[3*k+:3];
      queue[2*Adders+1+k] = a ^ b ^ c;
      carries[k]          = (a && b) || ((a != b) && c);
    end
    sum = queue[3*Adders];
  end
endmodule
