// Stops the clock between bits, and holds the inputs still. The XORs of bits 1 and 2 are put off by
// a cycle, so they follow the flops directly and don't glitch. That takes a few more gates.
module crc8_serial (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic       first,
  input  logic       data,
  output logic [7:0] crc,
  output logic       intact
);
  // Bit 1 of the CRC is state[1] ^ state[0], and bit 2 is state[2] ^ state[0].
  logic [7:0] state, state_d, state_n_q;
  logic       keep, one;

  assign state = ~state_n_q;
  assign keep  = !rst && !(first && in_valid);
  assign one   = !rst && data && in_valid;
  assign state_d = {{state[6:3], state[2] ^ state[0], state[1] ^ state[0], state[0]}
                    & {7{keep}}, (state[7] && keep) ^ one};

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic bit_clk;
  assign bit_clk = clk || !(in_valid || rst);

  always_ff @(posedge bit_clk) state_n_q <= ~state_d;

  assign crc    = {~state_n_q[7:3], state_n_q[2:1] ^ {2{state_n_q[0]}}, !state_n_q[0]};
  assign intact = &state_n_q;
endmodule
