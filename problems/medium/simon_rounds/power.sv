// All four rounds in the cycle of the offer. Latches after the second open at mid-cycle, when it
// has settled, and stop its glitches. Between offers the inputs are held at zero.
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

  logic [63:0] keys;
  logic [15:0] x0, y0, x1, x2, x3, x2_l, third_l, fourth_l;
  logic        forward, backward, open;

  assign forward  = in_valid && !decrypt;
  assign backward = in_valid && decrypt;
  assign {x0, y0} = in_valid ? block : 32'd0;
  for (genvar i = 0; i < 4; i++)
    assign keys[16*i+:16] = key[16*i+:16] & {16{forward}} | key[48-16*i+:16] & {16{backward}};

  assign x1   = y0 ^ f(x0) ^ keys[15:0];
  assign x2   = x0 ^ keys[31:16] ^ f(x1);
  assign open = !clk && in_valid;

  always_latch if (open) {x2_l, third_l} = {x2, x1 ^ keys[47:32]};
  assign fourth_l = keys[63:48];

  assign x3     = third_l ^ f(x2_l);
  assign result = {x3, x2_l ^ fourth_l ^ f(x3)};

  assign out_valid = in_valid;
  assign in_ready  = out_ready;
endmodule
