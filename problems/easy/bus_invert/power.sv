// Two rows of latches take the words in turn, so the differences between them change once for each
// word and never while idle. The newer row is chosen and inverted on the way out, which costs a
// multiplexer. The count has half a cycle.
module bus_invert (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  input  logic [15:0] data,
  output logic [15:0] lines,
  output logic        inverted
);
  // {carry, sum}
  function automatic logic [1:0] add3(input logic a, b, c);
    add3 = {a && b || (a ^ b) && c, a ^ b ^ c};
  endfunction

  logic [15:0] word_n, even_n_l, odd_n_l, differs;
  logic [6:0]  twos;
  logic [2:0]  fours;
  logic [4:0]  ones;
  logic [1:0]  pair;
  logic        odd, one, two, four, eight, more;
  assign word_n  = in_valid && !rst ? ~data : 16'hffff;
  assign differs = even_n_l ^ odd_n_l;
  for (genvar i = 0; i < 5; i++)
    assign {twos[i], ones[i]} = add3(differs[3*i], differs[3*i+1], differs[3*i+2]);
  assign {twos[5], odd} = add3(ones[0], ones[1], ones[2]);
  assign {twos[6], one} = add3(ones[3], ones[4], odd);
  assign {fours[0], pair[0]} = add3(twos[0], twos[1], twos[2]);
  assign {fours[1], pair[1]} = add3(twos[3], twos[4], twos[5]);
  assign {fours[2], two} = add3(pair[0], pair[1], twos[6]);
  assign {eight, four} = add3(fours[0], fours[1], fours[2]);

  // If the last word went out inverted, d differences from it are 16 - d from the lines.
  assign more = inverted ? !eight && !(four && two && one && differs[15])
                         : eight && (four || two || one || differs[15]);

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic word_clk, turn_q, even_open, odd_open;
  assign word_clk  = clk || !(in_valid || rst);
  assign even_open = !word_clk && (rst || turn_q);
  assign odd_open  = !word_clk && !turn_q;

  always_latch if (even_open) even_n_l = word_n;
  always_latch if (odd_open) odd_n_l = word_n;
  always_ff @(posedge word_clk) {turn_q, inverted} <= rst ? 2'b00 : {!turn_q, more};

  assign lines = ~(turn_q ? odd_n_l : even_n_l) ^ {16{inverted}};
endmodule
