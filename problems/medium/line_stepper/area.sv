// The line's constants are latches, every adder ripples, and one subtraction gives both a distance
// and its direction. Nothing has an enable, so it runs on between lines. Setup gets half a cycle.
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
      logic differ, alone;
      differ    = (p[i] || q[i]) && !(p[i] && q[i]);
      alone     = differ && !carry;
      ripple[i] = alone || (!differ && carry);
      carry     = (p[i] && q[i]) || (differ && !alone);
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

  // With a select for each choice, a multiplexer is one small OR-AND gate.
  function automatic logic [5:0] pick(input logic first, second, input logic [5:0] p, q);
    pick = ~((~p | {6{second}}) & (~q | {6{first}}));
  endfunction

  logic flat, running;
  assign flat    = !steep && start;
  assign running = !start && !rst;

  logic [6:0] reduced, restored;
  logic [5:0] major_l, minor_l, error_q, left_n_q;
  logic       steep_l, x_down_l, y_down_l, open;

  assign open = !clk && start;

  always_latch begin
    if (open) begin
      {x_down_l, y_down_l, steep_l} = {dx[6], dy[6], steep};

      major_l = pick(steep, flat, dy[5:0], dx[5:0]);
      minor_l = pick(steep, flat, dx[5:0], dy[5:0]);
    end
  end

  // The error is kept as its complement, so neither step needs a carry in.
  assign reduced  = ripple(7'(error_q), 7'(minor_l), 1'b0);
  assign restored = ~ripple(~reduced, 7'(major_l & {6{reduced[6]}}), 1'b0);
  assign last     = &left_n_q;

  always_ff @(posedge clk) begin
    valid    <= !rst && (start || (valid && !last));
    x        <= pick(start, running, x0, count(x, x_down_l, reduced[6] || !steep_l));
    y        <= pick(start, running, y0, count(y, y_down_l, reduced[6] || steep_l));
    error_q  <= pick(start, running, ~(major_l >> 1), restored[5:0]);
    left_n_q <= pick(start, running, ~major_l, count(left_n_q, 1'b0, 1'b1));
  end
endmodule
