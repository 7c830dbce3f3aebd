// With P = 1 + D^6 + D^7, the output is data / P, which is data * P * P^4 * P^2 / P^8. What earlier
// words add to a factor is ready beforehand, so one XOR lies between flops. That takes many.
module scrambler (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [15:0] data,
  output logic        out_valid,
  output logic [15:0] scrambled
);
  // Each owed register holds what the earlier words add to one factor's next word.
  logic [15:0] first_q, second_q, third_q, owed1_q, owed2_q, owed3_q, owed4_q;
  logic [11:0] first_past_q;
  logic [23:0] third_past_q;
  logic [27:0] firsts;
  logic [2:0]  valid_q;
  logic        step2_q, step3_q, keep2_q, keep3_q;

  assign firsts    = {first_q, first_past_q};
  assign scrambled = (third_q ^ owed4_q) ^ (third_q << 12 ^ third_q << 14);
  assign out_valid = valid_q[2];

  logic en1_l, en2_l, en3_l, clk1, clk2, clk3;
  always_latch if (!clk) {en1_l, en2_l, en3_l} = {in_valid || rst, step2_q, step3_q};
  assign clk1 = clk & en1_l;
  assign clk2 = clk & en2_l;
  assign clk3 = clk & en3_l;

  // The later stages are reset late, while the first word after a reset is still on its way. The
  // third takes two cycles to empty.
  always_ff @(posedge clk) begin
    valid_q  <= rst ? 3'd0 : {valid_q[1:0], in_valid};
    step2_q  <= rst || in_valid;
    step3_q  <= rst || step2_q;
    keep2_q  <= !rst;
    keep3_q  <= !rst && keep2_q;
    first_q  <= (data ^ owed1_q) ^ (data << 6 ^ data << 7);
    second_q <= first_q ^ owed2_q;
  end

  // A history of ones has the effect of flipping bit 6 of the first word.
  always_ff @(posedge clk1) owed1_q <= rst ? 16'h3040 : data >> 10 ^ data >> 9;

  always_ff @(posedge clk2) begin
    first_past_q <= keep2_q ? first_q[15:4] : 12'd0;
    owed2_q      <= keep2_q ? firsts[19:4] ^ firsts[15:0] : 16'd0;
  end

  always_ff @(posedge clk3) begin
    third_q      <= keep3_q ? second_q ^ owed3_q : 16'd0;
    third_past_q <= keep3_q ? {third_q, third_past_q[23:16]} : 24'd0;
    owed3_q      <= third_past_q[23:8] ^ third_past_q[15:0];
    owed4_q      <= third_q >> 4 ^ third_q >> 2;
  end
endmodule
