// The XORs of bits 1 and 2 are put off by a cycle, to the way out, so no flop is more than one XOR
// from the next. The two busiest flops have copies for the outputs.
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
  logic       keep, one, lowest_q, top_q;

  assign state = ~state_n_q;
  assign keep  = !rst && !first;
  assign one   = !rst && data;
  assign state_d = {{state[6:3], state[2] ^ state[0], state[1] ^ state[0], state[0]}
                    & {7{keep}}, (state[7] && keep) ^ one};

  logic bit_en_l, bit_clk;
  always_latch if (!clk) bit_en_l = in_valid || rst;
  assign bit_clk = clk & bit_en_l;

  always_ff @(posedge bit_clk) begin
    state_n_q <= ~state_d;
    lowest_q  <= (top_q && keep) ^ one;
    top_q     <= state_d[7];
  end

  assign crc    = {top_q, ~state_n_q[6:3], ~state_n_q[2:1] ^ {2{lowest_q}}, lowest_q};
  assign intact = &state_n_q;
endmodule
