// Each low bit of the counter gates the clock of the next, so a flop is seldom clocked unless it
// changes. Nor are the outputs. Since 1000 is a multiple of 8, the three lowest bits wrap unaided.
module watchdog_timer (
  input  logic clk,
  input  logic rst,
  input  logic kick,
  output logic early,
  output logic late
);
  logic [4:0] high_q;
  logic [1:0] middle_q;
  logic       ones_q, twos_q, fours_q, ones_d, twos_d, fours_d, kicked, last, restart;

  // The three lowest bits count down, so each one's next value is the enable of the one above.
  assign kicked  = rst || kick;
  assign ones_d  = kicked || !ones_q;
  assign twos_d  = kicked || !twos_q;
  assign fours_d = kicked || !fours_q;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic twos_clk, fours_clk, middle_clk;

  assign twos_clk   = clk || !ones_d;
  assign fours_clk  = twos_clk || !twos_d;
  assign middle_clk = fours_clk || !fours_d;

  // Behind those gates, the three lowest bits of the age are all ones unless there is a kick.
  assign last    = &high_q;
  assign restart = kicked || last;

  logic high_en_l, high_clk;
  always_latch if (!middle_clk) high_en_l = restart || &middle_q;
  assign high_clk = middle_clk & high_en_l;

  always_ff @(posedge clk) ones_q <= ones_d;
  always_ff @(posedge twos_clk) twos_q <= twos_d;
  always_ff @(posedge fours_clk) fours_q <= fours_d;
  always_ff @(posedge middle_clk) middle_q <= restart ? 2'd0 : {^middle_q, !middle_q[0]};
  always_ff @(posedge high_clk) high_q <= restart ? 5'd0 : high_q + 5'd1;

  // Each report lasts while the age is 0, and tells how the round before ended.
  logic soon_q, missed_q, fresh;

  always_ff @(posedge high_clk) begin
    soon_q   <= !rst && kick && high_q[4:2] == 3'd0
             && (!(&high_q[1:0]) || (middle_q == 2'd0 && fours_q));
    missed_q <= !kicked && last;
  end

  assign fresh = middle_q == 2'd0 && fours_q && twos_q && ones_q;
  assign early = soon_q && fresh;
  assign late  = missed_q && fresh;
endmodule
