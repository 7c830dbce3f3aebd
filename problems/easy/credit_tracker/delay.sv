// The credits spent are a thermometer code, so adding one and taking one away are a gate a bit
// each, and the outputs come from the two ends. It takes 30 flops.
module credit_tracker (
  input  logic clk,
  input  logic rst,
  input  logic request,
  input  logic refund,
  output logic grant,
  output logic all_home
);
  logic [29:0] spent_q, asked;
  assign grant = request && !spent_q[29];
  assign all_home = !spent_q[0];
  // With no credit left the code is all ones, and a request changes nothing.
  assign asked = spent_q | {spent_q[28:0], 1'b1} & {30{request}};

  always_ff @(posedge clk) spent_q <= asked >> 1 & {30{!rst}} | asked & {30{!rst && !refund}};
endmodule
