// A pipelined tree of adders with a flop after every gate: higher bits run a cycle behind lower
// ones, so each carry has a cycle of its own. A clock gate stalls it. It takes hundreds of flops.
module popcount (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [31:0] word,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [5:0]  count
);
  localparam int Ranks = 16;

  // The last valid bit is kept in both senses, so that one copy drives the clock gate alone.
  logic [Ranks-1:0] valid_q;
  logic             empty_q, leaving;

  assign leaving   = rst || out_ready;
  assign out_valid = !empty_q;
  assign in_ready  = empty_q || leaving;

  logic step_en_l, step_clk;
  always_latch if (!clk) step_en_l = !valid_q[Ranks-1] || leaving;
  assign step_clk = clk & step_en_l;

  always_ff @(posedge step_clk) begin
    valid_q <= rst ? '0 : {valid_q[Ranks-2:0], in_valid};
    empty_q <= rst || !valid_q[Ranks-2];
  end

  // Bit j of a sum at level n is ready after 2n + j edges.
  for (genvar n = 1; n <= 5; n++) begin : g_level
    for (genvar i = 0; i < 32 >> n; i++) begin : g_adder
      logic [n-1:0] left, right, half_q, both_q, sum_q, carry_q, carry_in;
      logic [n:0]   sum;
      logic         top_q;

      if (n == 1) begin : g_bits
        assign {left, right} = word[2*i+:2];
      end else begin : g_sums
        assign left  = g_level[n-1].g_adder[2*i+1].sum;
        assign right = g_level[n-1].g_adder[2*i].sum;
      end

      assign carry_in = carry_q << 1;
      assign sum      = {top_q, sum_q};

      always_ff @(posedge step_clk) begin
        half_q  <= left ^ right;
        both_q  <= ~(left & right);
        sum_q   <= half_q ^ carry_in;
        carry_q <= ~both_q | (half_q & carry_in);
        top_q   <= carry_q[n-1];
      end
    end
  end

  logic [5:0] total;

  for (genvar j = 0; j < 6; j++) begin : g_align
    delay_line #(1, Ranks - 10 - j) line (
      .clk(step_clk), .d(g_level[5].g_adder[0].sum[j]), .q(total[j])
    );
  end

  assign count = total;
endmodule

// `q` is `d` of `Cycles` clock edges ago.
module delay_line #(
  parameter int Width  = 1,
  parameter int Cycles = 1
) (
  input  logic             clk,
  input  logic [Width-1:0] d,
  output logic [Width-1:0] q
);
  logic [Width*Cycles-1:0] line_q;

  always_ff @(posedge clk) line_q <= (Width * Cycles)'({line_q, d});
  assign q = line_q[Width*(Cycles-1)+:Width];
endmodule
