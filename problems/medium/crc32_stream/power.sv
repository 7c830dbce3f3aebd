// A whole byte in one cycle, so the register is clocked once for each. It holds the eight bits that
// fall out and the 24 that stay, and the XOR network follows it. The path has half a period.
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
  logic [31:0] start, mixed;
  logic [23:0] rest_n_q;
  logic [8:0]  pairs;
  logic [7:0]  index, falls, falls_n_q;
  logic        stalled_q, stalled_d;

  assign in_ready  = out_ready;
  assign out_valid = in_valid;
  assign stalled_d = in_valid && !out_ready;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic busy_clk, stall_clk, byte_clk;
  assign busy_clk  = clk || !(in_valid || rst);
  assign stall_clk = busy_clk || !(rst || stalled_q || !out_ready);
  assign byte_clk  = !busy_clk && !stalled_q;

  always_ff @(posedge stall_clk) stalled_q <= stalled_d;

  // `start` is the complement of the value. A byte is taken in the middle of its first cycle.
  assign start = crc & {32{!(in_valid && first)}};
  assign index = start[7:0] ~^ (in_valid ? data : 8'd0);

  // Stored inverted, which saves gates.
  always_ff @(posedge byte_clk) begin
    falls_n_q <= ~(index ^ index << 6);
    rest_n_q  <= ~start[31:8];
  end

  assign falls = ~falls_n_q;
  assign pairs = 9'(falls) ^ 9'(falls) << 1;
  assign mixed = ((32'(pairs) << 23 ^ 32'(pairs) << 19) ^ (32'(pairs) << 16 ^ 32'(pairs) << 13))
               ^ ((32'(falls) << 22 ^ 32'(falls) << 12) ^ 32'(falls) << 8)
               ^ (32'(pairs) << 1 ^ 32'(falls) >> 2);
  assign crc   = {8'hff, ~rest_n_q} ^ mixed;
endmodule
