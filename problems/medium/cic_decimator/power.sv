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
  // The weights of the last 22 bits, which are symmetric.
  localparam logic [131:0] WEIGHTS = {
    6'd1, 6'd3, 6'd6, 6'd10, 6'd15, 6'd21, 6'd28, 6'd36, 6'd42, 6'd46, 6'd48,
    6'd48, 6'd46, 6'd42, 6'd36, 6'd28, 6'd21, 6'd15, 6'd10, 6'd6, 6'd3, 6'd1
  };
  logic [21:0] window_q;
  logic [7:1]  block_l;
  logic [2:0]  phase_q;  // in Gray code
  logic        sample_clk, block_clk;

  // The enables change only while the clock is high, so they need no latches.
  assign sample_clk = !clk && (rst || in_valid);
  assign block_clk = sample_clk && (rst || phase_q == 3'b100);
  for (genvar i = 0; i < 7; i++) begin : g_bit
    always_latch if (sample_clk && phase_q == 3'(i ^ i >> 1)) block_l[7-i] <= pulse;
  end

  always_ff @(posedge clk) out_valid <= !rst && in_valid && phase_q == 3'b100;
  always_ff @(negedge sample_clk)
    phase_q <= rst ? 3'd0 : {phase_q[0] ? phase_q[2] : phase_q[1], phase_q[0] ? !phase_q[2] :
        phase_q[1], phase_q[2] == phase_q[1]};
  always_ff @(negedge block_clk) window_q <=
      {window_q[13:8], rst ? 16'd0 : {window_q[7:0], block_l, pulse}};

  always @* begin
    level = 10'd0;
    for (int i = 0; i < 22; i++) level += 10'(WEIGHTS[6*i+:6] & {6{window_q[i]}});
  end
endmodule
