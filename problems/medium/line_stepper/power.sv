// The line is set up on a clock of its own, and one adder updates the error by the step that its
// sign picks. Each pair of bits of a coordinate is clocked only when it moves.
module line_stepper (
  input  logic       clk,
  input  logic       rst,
  input  logic       start,
  input  logic [5:0] x0,
  input  logic [5:0] y0,
  input  logic [5:0] x1,
  input  logic [5:0] y1,
  output logic       valid,
  output logic [5:0] x,
  output logic [5:0] y,
  output logic       last
);
  function automatic logic [6:0] ripple(input logic [6:0] p, q, input logic carry);
    for (int i = 0; i < 7; i++) begin
      ripple[i] = p[i] ^ q[i] ^ carry;
      carry = p[i] && q[i] || (p[i] || q[i]) && carry;
    end
  endfunction

  function automatic logic [5:0] count(input logic [5:0] value, input logic down, carry);
    for (int i = 0; i < 6; i++) begin
      count[i] = value[i] ^ carry;
      carry    = carry && value[i] != down;
    end
  endfunction

  // {to <= from, |to - from|}, by way of to - from - 1, which is then incremented or complemented.
  function automatic logic [6:0] distance(input logic [5:0] from, to);
    logic [6:0] less_one;
    logic       flip;
    less_one = ripple({1'b0, to}, {1'b0, ~from}, 1'b0);
    flip     = 1'b1;
    for (int i = 0; i < 6; i++) begin
      distance[i] = less_one[i] ^ flip;
      flip        = flip && (less_one[i] || !less_one[6]);
    end
    distance[6] = !less_one[6];
  endfunction

  logic [6:0] dx, dy;
  logic       steep;
  assign dx = distance(x0, x1);
  assign dy = distance(y0, y1);

  always @* begin
    steep = 1'b0;
    for (int i = 0; i < 6; i++) steep = dy[i] && !dx[i] || (dy[i] || !dx[i]) && steep;
  end

  logic [6:0]  gap, first_error, error_q;
  logic [5:0]  major, minor, gap_q, minor_q;
  logic [11:0] end_q;
  logic        steep_q, x_down_q, y_down_q, moving;

  assign {major, minor} = steep ? {dy[5:0], dx[5:0]} : {dx[5:0], dy[5:0]};
  assign gap            = ~ripple(~7'(major), 7'(minor), 1'b0);
  assign first_error    = ~ripple(~7'(major >> 1), 7'(minor), 1'b0);

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic line_clk;
  assign line_clk = clk || !start;
  always_ff @(posedge line_clk) {end_q, gap_q, minor_q} <= {x1, y1, gap[5:0], minor};
  always_ff @(posedge line_clk) {x_down_q, y_down_q, steep_q} <= {dx[6], dy[6], steep};

  assign last   = {x, y} == end_q;
  assign moving = valid && !last;

  logic valid_clk;
  assign valid_clk = clk || !(rst || start || valid && last);
  always_ff @(posedge valid_clk) valid <= !rst && start;

  // The error runs a step ahead, so that its sign is the decision.
  logic step_clk;
  assign step_clk = clk || !(start || moving);
  always_ff @(posedge step_clk) begin
    error_q <= start ? first_error
             : ripple(error_q, error_q[6] ? {1'b0, gap_q} : {1'b1, ~minor_q}, !error_q[6]);
  end

  coordinate across (.clk(step_clk), .start, .from(x0), .down(x_down_q),
      .moves(error_q[6] || !steep_q), .at(x));
  coordinate along (.clk(step_clk), .start, .from(y0), .down(y_down_q),
      .moves(error_q[6] || steep_q), .at(y));
endmodule

// An up and down counter, in which each pair of bits has a clock that runs only when it changes.
module coordinate (
  input  logic       clk,
  input  logic       start,
  input  logic [5:0] from,
  input  logic       down,
  input  logic       moves,
  output logic [5:0] at
);
  logic [3:0] carry;
  assign carry[0] = moves;

  for (genvar i = 0; i < 3; i++) begin : g_pair
    logic [1:0] pair_q;
    logic       pair_clk;

    assign carry[i+1] = carry[i] && pair_q == {2{!down}};
    assign pair_clk   = clk || !(start || carry[i]);
    assign at[2*i+:2] = pair_q;

    always_ff @(posedge pair_clk) begin
      pair_q <= start ? from[2*i+:2] : {pair_q[1] ^ pair_q[0] ^ down, !pair_q[0]};
    end
  end
endmodule
