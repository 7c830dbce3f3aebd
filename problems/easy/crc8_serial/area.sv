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
  // Bits 1 and 2 are stored before their XOR with bit 0, and inverted, so that a NAND clears them.
  logic [7:3] upper_q;
  logic [2:1] shifted_n_q;
  logic       lowest_q, keep;

  assign keep   = !rst && !first;
  assign crc    = {upper_q, shifted_n_q ~^ {2{lowest_q}}, lowest_q};
  assign intact = {upper_q, ~shifted_n_q, lowest_q} == 8'd0;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic bit_clk;
  assign bit_clk = clk || !(in_valid || rst);

  always_ff @(posedge bit_clk) begin
    upper_q     <= crc[6:2] & {5{keep}};
    shifted_n_q <= ~(crc[1:0] & {2{keep}});
    lowest_q    <= !rst && (crc[7] && !first) != data;
  end
endmodule
