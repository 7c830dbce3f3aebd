// Registers the message instead of the code. All bits share the sums u[n] ^ u[n-2], and three of
// them stand in for bits of the history. All the logic lies on a long way to the outputs.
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
  logic [13:0] u;
  logic [13:3] w;  // u[n] ^ u[n-2]
  logic [7:0]  byte_q, common;
  logic [5:0]  history_n_q;
  logic        puncture_q;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic byte_clk;
  assign byte_clk = clk || !valid;

  always_ff @(posedge byte_clk) begin
    byte_q      <= data;
    history_n_q <= ~(first ? 6'd0 : {w[13:11], u[10:8]});
  end

  // These two are clocked only when they can change. `first` gives `puncture_q` its first value.
  logic mode_clk;
  assign mode_clk = byte_clk || !(first || puncture != puncture_q);
  always_ff @(posedge mode_clk) puncture_q <= puncture;

  logic valid_clk;
  assign valid_clk = clk || !(rst || valid != code_valid);
  always_ff @(posedge valid_clk) code_valid <= valid && !rst;

  assign {w[5:3], u[2:0]} = ~history_n_q;

  assign u[4:3]  = u[2:1] ^ w[4:3];
  assign u[5]    = u[3] ^ w[5];
  assign u[13:6] = byte_q;
  assign w[13:6] = u[13:6] ^ u[11:4];
  assign common  = w[13:6] ^ u[7:0];
  for (genvar i = 0; i < 8; i++) assign full[2*i+:2] = {w[i+5], w[i+3]} ^ {2{common[i]}};

  assign code = puncture_q ? {4'd0, full[14:12], full[10:8], full[6:4], full[2:0]} : full;
endmodule
