// A bit a cycle, picked from the word that the source holds. The scan stops on the answer or on the
// last bit, so its counter is the output. A word takes up to 16 cycles.
module nth_set_bit (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [15:0] word,
  input  logic [3:0]  rank,
  output logic        out_valid,
  input  logic        out_ready,
  output logic        found,
  output logic [3:0]  place
);
  // bits[index], as a sum of products.
  function automatic logic pick(input logic [15:0] bits, input logic [3:0] index);
    pick = 1'b1;
    for (int i = 0; i < 4; i++) begin
      pick = pick && (index[3:2] != 2'(i) || |(bits[4*i+:4] & (4'd1 << index[1:0])));
    end
  endfunction

  function automatic logic [3:0] add(input logic [3:0] count, input logic one);
    logic carry;
    carry = one;
    for (int i = 0; i < 4; i++) begin
      add[i] = count[i] ^ carry;
      carry  = count[i] && carry;
    end
  endfunction

  logic [3:0] seen_q;
  logic       one, done, clear;

  // The first count that has all the ones of `rank` is `rank` itself.
  assign one       = pick(word, place);
  assign found     = one && &(seen_q | ~rank);
  assign done      = found || &place;
  assign out_valid = in_valid && done;
  assign in_ready  = out_valid && out_ready;
  assign clear     = done || !in_valid;

  // The enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic step_clk;
  assign step_clk = clk || (in_valid && out_valid && !out_ready);

  always_ff @(posedge step_clk) begin
    place  <= clear ? 4'd0 : add(place, 1'b1);
    seen_q <= clear ? 4'd0 : add(seen_q, one);
  end
endmodule
