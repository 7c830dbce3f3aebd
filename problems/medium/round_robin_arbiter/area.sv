// The last winner's number is decoded to a mask, and one priority chain serves the requests above
// it or, failing that, all of them. Nothing is rotated, but the steps lie in series.
module round_robin_arbiter (
  input  logic       clk,
  input  logic       rst,
  input  logic [7:0] request,
  input  logic       accept,
  output logic [7:0] grant
);
  logic [7:0] above, eligible;
  logic [8:0] taken;
  logic [2:0] winner;
  logic       wraps;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic turn_clk;
  assign turn_clk = clk || !(rst || accept && taken[8]);

  logic [2:0] last_q;
  always_ff @(posedge turn_clk) last_q <= winner | {3{rst}};

  assign above    = {!(&last_q), !(&last_q[2:1]), !(last_q[2] && |last_q[1:0]), !last_q[2],
                     !last_q[2] && !(&last_q[1:0]), last_q[2:1] == 2'd0, last_q == 3'd0, 1'b0};
  assign wraps    = (request & above) == 8'd0;
  assign eligible = request & (above | {8{wraps}});

  assign taken[0] = 1'b0;
  for (genvar i = 0; i < 8; i++) assign taken[i+1] = taken[i] || eligible[i];
  assign grant = eligible & ~taken[7:0];

  assign winner[2] = !taken[4];
  assign winner[1] = !taken[6] || taken[4] && !taken[2];
  assign winner[0] = |(grant & 8'haa);
endmodule
