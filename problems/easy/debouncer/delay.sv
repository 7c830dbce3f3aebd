// There is no counter. Flags for ever longer runs of ones, and of zeros, each join two shorter
// runs, so a flop drives at most two small gates. The delay lines take over a hundred flops.
module debouncer (
  input  logic clk,
  input  logic rst,
  input  logic button,
  output logic level,
  output logic pressed
);
  logic ones, zeros, set_n_q, hold_q, before_q;

  // A reset counts as a zero.
  steady_run of_ones (.clk, .sample(button && !rst), .run(ones));
  steady_run of_zeros (.clk, .sample(!button), .run(zeros));

  assign level   = !set_n_q || (before_q && hold_q);
  assign pressed = !set_n_q && !before_q;

  always_ff @(posedge clk) begin
    set_n_q  <= !ones;
    hold_q   <= !(zeros || rst);
    before_q <= level;
  end
endmodule

// `run` is high if `sample` is high now, and was in each of the last 59 cycles.
module steady_run (
  input  logic clk,
  input  logic sample,
  output logic run
);
  logic [16:0] sixteen_q;
  logic [14:0] thirty_two_q;
  logic [9:0]  eight_n_q;
  logic [6:0]  four_q;
  logic [2:0]  two_n_q;
  logic [1:0]  one_q;
  logic        one_n_q, thirty_two_n_q, from14_n_q, from7_q, from4_n_q, from3_q;
  logic        recent_q, recent_n_q;

  // Each comment gives the ages of the samples that bit 0 covers. The other bits are its past.
  always_ff @(posedge clk) begin
    one_q          <= {one_q[0], sample};
    two_n_q        <= {two_n_q[1:0], !(&one_q)};                            // 2 to 3
    four_q         <= {four_q[5:0], !(two_n_q[0] || two_n_q[2])};           // 3 to 6
    eight_n_q      <= {eight_n_q[8:0], !(four_q[2] && four_q[6])};          // 6 to 13
    sixteen_q      <= {sixteen_q[15:0], !(eight_n_q[1] || eight_n_q[9])};   // 8 to 23
    thirty_two_n_q <= !(sixteen_q[0] && sixteen_q[16]);                     // 9 to 40
    thirty_two_q   <= {thirty_two_q[13:0], !thirty_two_n_q};                // 10 to 41
    from14_n_q     <= !(thirty_two_q[3] && thirty_two_q[14]);               // 14 to 56
    from7_q        <= !(eight_n_q[0] || from14_n_q);                        // 7 to 57
    from4_n_q      <= !(four_q[0] && from7_q);                              // 4 to 58
    one_n_q        <= !sample;
    recent_q       <= sample && !one_n_q;                                   // 1 to 2
    recent_n_q     <= !recent_q;                                            // 2 to 3
    from3_q        <= !(recent_n_q || from4_n_q);                           // 3 to 59
  end

  assign run = sample && recent_q && from3_q;
endmodule
