// The window is bare flops on a gated clock, with no enable and no reset: its middle and its far
// end are masked for four samples. One row of full adders and a ripple adder update the sum.
module moving_average (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [7:0] sample,
  output logic       out_valid,
  output logic [7:0] average
);
  logic [63:0] window_q;
  logic [10:0] sum_q, sum_d, halves, carries, minus;
  logic [2:0]  count_q;
  logic        carry;

  assign average = sum_q[10:3];

  // The oldest sample, inverted. The 1 that completes its negation is the first carry.
  assign minus   = {3'b111, window_q[63:56] | {8{!count_q[2]}}};
  assign halves  = 11'(sample) ^ minus ^ sum_q;
  assign carries = ((11'(sample) & minus) | ((11'(sample) | minus) & sum_q)) << 1 | 11'd1;

  always @* begin
    carry = 1'b0;
    for (int i = 0; i < 11; i++) begin
      sum_d[i] = ((halves[i] | carries[i]) & ~(halves[i] & carries[i])) ^ carry;
      carry    = (halves[i] & carries[i]) | ((halves[i] ^ carries[i]) & carry);
    end
  end

  always_ff @(posedge clk) out_valid <= in_valid && !rst;

  logic sample_en_l, sample_clk;
  always_latch if (!clk) sample_en_l = rst || in_valid;
  assign sample_clk = clk & sample_en_l;

  // The far half of the window is inverted. The count goes 0, 1, 3, 2, and then keeps bit 2 set.
  always_ff @(posedge sample_clk) begin
    window_q <= {window_q[55:32], ~(window_q[31:24] & {8{count_q[2]}}), window_q[23:0], sample};
    sum_q    <= rst ? 11'd0 : sum_d;
    count_q  <= rst ? 3'd0 : {count_q[2] || count_q[1:0] == 2'b10, count_q[0], !count_q[1]};
  end
endmodule
