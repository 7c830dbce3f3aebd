// A gated clock replaces the enables, and the reset shares the gates that clear the register for a
// first bit. The XORs of bits 1 and 2 are put off by a cycle, so they follow the flops directly.
module crc8_serial (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic       first,
  input  logic       data,
  output logic [7:0] crc,
  output logic       intact
);
  logic [5:0] upper_q;
  logic [2:0] low_q;
  logic       keep;

  assign keep   = !rst && !first;
  assign crc    = {upper_q[4:0], low_q[2:1] ^ {2{low_q[0]}}, low_q[0]};
  assign intact = {upper_q[4:0], low_q} == 8'd0;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic bit_clk;
  assign bit_clk = clk || !(in_valid || rst);

  always_ff @(posedge bit_clk) begin
    {upper_q, low_q} <= {crc[6:0] & {7{keep}}, (crc[7] && keep) ^ (data && !rst)};
  end
endmodule
