// One round a cycle, with its key picked from the input that the source holds. The first round
// reads the block and the last drives the result, so two flops count them. A block takes four
// cycles.
module simon_rounds (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [31:0] block,
  input  logic [63:0] key,
  input  logic        decrypt,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [31:0] result
);
  function automatic logic [15:0] f(input logic [15:0] w);
    f = ({w[14:0], w[15]} & {w[7:0], w[15:8]}) ^ {w[13:0], w[15:14]};
  endfunction

  logic [15:0] x, y, k, next_x;
  logic [1:0]  step_q, index;  // in Gray code, which runs backwards if its top bit is flipped
  logic        first;

  assign out_valid = step_q == 2'b10;
  assign in_ready  = out_valid && out_ready;
  assign first     = step_q == 2'b00;
  assign index     = {step_q[1] ^ decrypt, step_q[0]};

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic round_clk;
  assign round_clk = clk || !(!out_valid || out_ready || !in_valid);
  always_ff @(posedge round_clk) step_q <= in_valid ? {step_q[0], !step_q[1]} : 2'b00;

  logic [15:0] x_q;
  always_ff @(posedge round_clk) x_q <= next_x;

  logic [15:0] y_q, y_n_q;
  always_ff @(posedge round_clk) y_n_q <= ~x;
  assign y_q = ~y_n_q;

  assign k = key[15:0] & {16{index == 2'b00}} | key[31:16] & {16{index == 2'b01}}
           | key[47:32] & {16{index == 2'b11}} | key[63:48] & {16{index == 2'b10}};
  assign {x, y} = first ? block : {x_q, y_q};
  assign next_x = y ^ k ^ f(x);
  assign result = {x_q, next_x};
endmodule
