// A whole byte in one cycle, straight to the output, so the register is clocked once for each.
// Latches let the eight bits into the XOR network only once they have settled. The path is long.
module crc32_stream (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic        first,
  input  logic [7:0]  data,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [31:0] crc
);
  logic [31:0] crc_q, start, mixed;
  logic [8:0]  pairs;
  logic [7:0]  falls, index_l;
  logic        open;

  assign in_ready  = out_ready;
  assign out_valid = in_valid;

  // The register keeps the complement of the value. `falls` are the eight bits that fall out.
  assign start = crc_q & {32{!(in_valid && first)}};
  assign open  = !clk && in_valid;
  always_latch if (open) index_l = start[7:0] ~^ data;

  assign falls = index_l ^ index_l << 6;
  assign pairs = 9'(falls) ^ 9'(falls) << 1;
  assign mixed = ((32'(pairs) << 23 ^ 32'(pairs) << 19) ^ (32'(pairs) << 16 ^ 32'(pairs) << 13))
               ^ ((32'(falls) << 22 ^ 32'(falls) << 12) ^ 32'(falls) << 8)
               ^ (32'(pairs) << 1 ^ 32'(falls) >> 2);
  assign crc   = {8'hff, start[31:8]} ^ mixed;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic crc_clk;
  assign crc_clk = clk || !(in_valid && out_ready);

  always_ff @(posedge crc_clk) crc_q <= crc;
endmodule
