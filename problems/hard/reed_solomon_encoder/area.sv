// One clock gate replaces every hold multiplexer, and the two multipliers share their partial
// sums. The feedback is zero in the parity phase and in a reset, which then needs only one more
// input on each adder. The path is long.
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
  logic [31:0] parity_n_q;  // stored inverted
  logic [23:0] product;
  logic [1:0]  sent_q;
  logic [7:0]  top, feedback, outer, middle;
  logic        sending_q, passing, step_clk;

  assign top       = ~parity_n_q[31:24];
  assign passing   = !sending_q && !rst;
  assign in_ready  = passing && out_ready;
  assign out_valid = sending_q || in_valid;
  assign out_data  = (in_data | {8{sending_q}}) & (top | {8{passing}});
  assign out_last  = sent_q == 2'b10;

  // g(z) = z^4 + 4b z^3 + 67 z^2 + 4b z + 1 is symmetric, so two multipliers serve.
  assign feedback = (in_data ^ top) & {8{passing}};
  // Each name lists the feedback bits in its sum. The two products share them.
  logic f0, f1, f2, f3, f4, f5, f6, f7, f15, f24, f247, f12457, f02, f026, f01457, f01257, f0257,
        f03, f035, f2356, f02347, f356, f136, f013467, f03467, f1467, f012367, f12367;

  assign {f7, f6, f5, f4, f3, f2, f1, f0} = feedback;

  assign f15     = f1 ^ f5;
  assign f24     = f2 ^ f4;
  assign f247    = f24 ^ f7;
  assign f12457  = f15 ^ f247;
  assign f02     = f0 ^ f2;
  assign f026    = f02 ^ f6;
  assign f01457  = f02 ^ f12457;
  assign f01257  = f24 ^ f01457;
  assign f0257   = f1 ^ f01257;
  assign f03     = f0 ^ f3;
  assign f035    = f03 ^ f5;
  assign f2356   = f035 ^ f026;
  assign f02347  = f03 ^ f247;
  assign f356    = f2 ^ f2356;
  assign f136    = f15 ^ f356;
  assign f013467 = f356 ^ f01457;
  assign f03467  = f1 ^ f013467;
  assign f1467   = f03 ^ f013467;
  assign f012367 = f24 ^ f013467;
  assign f12367  = f0 ^ f012367;

  assign outer  = {f12367, f035, f247, f136, f0257, f1467, f01257, f02347};
  assign middle = {f15, f01457, f03467, f2356, f12457, f013467, f012367, f026};

  assign product = {outer, middle, outer};

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  assign step_clk = clk || !(rst || out_valid && out_ready);

  always_ff @(posedge step_clk) begin
    // An XOR, but all ones in a reset, in which the product is zero.
    parity_n_q[31:8] <= (parity_n_q[23:0] | product | {24{rst}}) & ~(parity_n_q[23:0] & product);
    parity_n_q[7:0]  <= ~feedback;
    sending_q        <= !rst && (sending_q ? !out_last : in_last);
    sent_q           <= rst ? 2'b00 : {sent_q[0], sending_q && !sent_q[1]};
  end
endmodule
