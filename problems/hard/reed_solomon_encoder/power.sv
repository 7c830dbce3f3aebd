// Registers the feedback byte and multiplies it a cycle later, so that the multipliers' inputs
// change together and seldom glitch. The clock stops between transfers. The output passes through
// a multiplier.
module reed_solomon_encoder (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  output logic       in_ready,
  input  logic [7:0] in_data,
  input  logic       in_last,
  output logic       out_valid,
  input  logic       out_ready,
  output logic [7:0] out_data,
  output logic       out_last
);
  // The remainder is {sum_q, 8'h00} + feedback_q * {4b, 67, 4b, 01}.
  logic [23:0] sum_q;
  logic [7:0]  feedback_q, outer, middle, top, taken;
  logic [1:0]  sent_q;
  logic        sending_q;

  // Each name lists the feedback bits in its sum. The two products share them.
  logic f0, f1, f2, f3, f4, f5, f6, f7, f15, f16, f136, f47, f247, f1467, f12457, f03, f035,
        f013467, f02347, f03467, f02, f026, f2356, f01457, f027, f0257, f01257, f012367, f12367;

  assign {f7, f6, f5, f4, f3, f2, f1, f0} = feedback_q;

  assign f15     = f1 ^ f5;
  assign f16     = f1 ^ f6;
  assign f136    = f3 ^ f16;
  assign f47     = f4 ^ f7;
  assign f247    = f2 ^ f47;
  assign f1467   = f16 ^ f47;
  assign f12457  = f15 ^ f247;
  assign f03     = f0 ^ f3;
  assign f035    = f03 ^ f5;
  assign f013467 = f03 ^ f1467;
  assign f02347  = f03 ^ f247;
  assign f03467  = f1 ^ f013467;
  assign f02     = f0 ^ f2;
  assign f026    = f02 ^ f6;
  assign f2356   = f035 ^ f026;
  assign f01457  = f02 ^ f12457;
  assign f027    = f02 ^ f7;
  assign f0257   = f5 ^ f027;
  assign f01257  = f15 ^ f027;
  assign f012367 = f136 ^ f027;
  assign f12367  = f0 ^ f012367;

  assign outer  = {f12367, f035, f247, f136, f0257, f1467, f01257, f02347};
  assign middle = {f15, f01457, f03467, f2356, f12457, f013467, f012367, f026};

  assign top       = sum_q[23:16] ^ outer;
  assign in_ready  = !sending_q && out_ready;
  assign out_valid = sending_q || in_valid;
  assign taken     = in_data & {8{in_valid && !sending_q}};
  assign out_data  = (top & {8{sending_q}}) | taken;
  assign out_last  = sent_q == 2'b10;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic step_clk;
  assign step_clk = clk || !(rst || (out_ready && in_valid) || (out_ready && sending_q));

  logic count_clk;
  assign count_clk = clk || !(rst || (out_ready && (sending_q || (in_valid && in_last))));

  always_ff @(posedge step_clk) begin
    sum_q      <= rst ? 24'd0 : {sum_q[15:8] ^ middle, sum_q[7:0] ^ outer, feedback_q};
    feedback_q <= rst || sending_q ? 8'h00 : taken ^ top;
  end

  always_ff @(posedge count_clk) begin
    sending_q <= !rst && !out_last;
    sent_q    <= rst ? 2'b00 : {sent_q[0], sending_q && !sent_q[1]};
  end
endmodule
