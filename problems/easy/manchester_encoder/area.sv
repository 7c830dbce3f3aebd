// The byte stays in latches, and a three-bit shift counter picks its bits out. The counter's stages
// invert, so their inputs double as the selector's complements. The enables have half a cycle.
module manchester_encoder (
  input  logic       clk,
  input  logic       rst,
  input  logic       send,
  input  logic [7:0] data,
  output logic       busy,
  output logic       line
);
  logic [7:0] byte_l, ordered;
  logic [3:0] fours_n;
  logic [2:0] place_q, place_d;
  logic [1:0] twos;
  logic       first_q, first_d, bit_n, open, place_clk, last;

  // `busy` changes only while the clock is high, so this can't glitch.
  assign open = !clk && !busy;

  always_latch if (open) byte_l = data;

  // The place is 7 while idle, and goes on through 0, 6, 2, 3, 1, 5 and 4.
  assign place_d = ~({place_q[1:0], place_q[2] || place_q[1:0] == 2'd0} & {3{busy}});
  assign first_d = !(busy && first_q);
  assign last    = place_q == 3'd4 && !first_q;
  assign ordered = {byte_l[0], byte_l[2], byte_l[6], byte_l[7],
                    byte_l[4], byte_l[3], byte_l[5], byte_l[1]};

  // `high` or `low`, inverted, given a select in both senses.
  function automatic logic pick_n(input logic high, low, select, select_n);
    pick_n = !((high || select_n) && (low || select));
  endfunction

  for (genvar i = 0; i < 4; i++)
    assign fours_n[i] = pick_n(ordered[2*i+1], ordered[2*i], place_q[0], place_d[1]);
  for (genvar i = 0; i < 2; i++)
    assign twos[i] = pick_n(fours_n[2*i+1], fours_n[2*i], place_q[1], place_d[2]);
  assign bit_n = pick_n(twos[1], twos[0], place_q[2], !place_q[2]);
  assign line  = bit_n ? !first_d : busy && !first_q;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  assign place_clk = clk || !first_d;

  always_ff @(posedge place_clk) place_q <= place_d;

  always_ff @(posedge clk) begin
    first_q <= first_d;
    busy    <= !rst && (busy ? !last : send);
  end
endmodule
