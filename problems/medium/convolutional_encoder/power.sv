// Registers the message instead of the code, so the history and the byte share one gated window. A
// and B share their common taps. All the logic then lies on the way to the outputs.
module convolutional_encoder (
  input  logic        clk,
  input  logic        rst,
  input  logic        valid,
  input  logic        first,
  input  logic        puncture,
  input  logic [7:0]  data,
  output logic        code_valid,
  output logic [15:0] code
);
  logic [15:0] full;
  logic [13:2] w;
  logic [7:0]  common;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic byte_clk;
  assign byte_clk = clk || !valid;

  logic [7:0] byte_q;
  always_ff @(posedge byte_clk) byte_q <= data;

  logic [5:0] history_q, history_n_q;
  always_ff @(posedge byte_clk) history_n_q <= ~(first ? 6'd0 : byte_q[7:2]);
  assign history_q = ~history_n_q;

  logic puncture_q, puncture_n_q;
  always_ff @(posedge byte_clk) puncture_n_q <= !puncture;
  assign puncture_q = !puncture_n_q;

  // Clocked only when it changes.
  logic valid_clk;
  assign valid_clk = clk || !(rst || valid != code_valid);
  always_ff @(posedge valid_clk) code_valid <= valid && !rst;

  logic [13:0] u;
  assign u      = {byte_q, history_q};
  assign w      = u[13:2] ^ u[11:0];
  assign common = w[13:6] ^ (u[10:3] ^ u[7:0]);
  for (genvar i = 0; i < 8; i++) assign full[2*i+:2] = {u[i+5], u[i+1]} ^ {2{common[i]}};

  assign code = puncture_q ? {4'd0, full[14:12], full[10:8], full[6:4], full[2:0]} : full;
endmodule
