// Two stages of setup try both orders of every subtraction. The error runs a step ahead, so its
// sign is the decision and its two updates are side by side. It takes twice the flops.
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
  // A parallel-prefix adder.
  function automatic logic [6:0] add(input logic [6:0] p, q);
    logic [6:0] make, pass;
    make = p & q;
    pass = p | q;
    for (int span = 1; span < 7; span *= 2) begin
      make = make | pass & make << span;
      pass = pass & pass << span;
    end
    add = p ^ q ^ make << 1;
  endfunction

  function automatic logic [6:0] minus(input logic [6:0] p, q);
    minus = ~add(~p, q);
  endfunction

  function automatic logic [5:0] count(input logic [5:0] value, input logic up, down);
    for (int i = 0; i < 6; i++)
      count[i] = value[i] ^ (up && &(value | 6'h3f << i) || down && &(~value | 6'h3f << i));
  endfunction

  logic [23:0] ends1_q, ends2_q;
  logic [11:0] end_q;
  logic [6:0]  x_forward, y_forward, x_back, y_back, flat_gap_q, flat_error_q, steep_error_q;
  logic [6:0]  error_q, raised, lowered;
  logic [5:0]  dx1_q, dy1_q, dx2_q, dy2_q, steep_gap_q, gap_q, minor_q;
  logic [3:0]  always_q, maybe_q, moves;
  logic [1:0]  start_q, down1_q, down2_q;
  logic        steep, flat_q, running_q;

  assign x_forward = minus(7'(x1), 7'(x0));
  assign y_forward = minus(7'(y1), 7'(y0));
  assign x_back    = minus(7'(x0), 7'(x1));
  assign y_back    = minus(7'(y0), 7'(y1));
  assign steep     = flat_gap_q[6];
  assign raised    = add({1'b1, error_q[5:0]}, 7'(gap_q));
  assign lowered   = minus({1'b0, error_q[5:0]}, 7'(minor_q));
  assign moves     = always_q | maybe_q & {4{error_q[6]}};
  assign last      = {x, y} == end_q;

  logic line_en_l, line_clk;
  always_latch if (!clk) line_en_l = start_q[1];
  assign line_clk = clk & line_en_l;
  always_ff @(posedge line_clk) begin
    end_q    <= ends2_q[11:0];
    maybe_q  <= {!down2_q[1], down2_q[1], !down2_q[0], down2_q[0]};
    always_q <= {!down2_q[1], down2_q[1], !down2_q[0], down2_q[0]} & {{2{!steep}}, {2{steep}}};
    gap_q    <= steep ? steep_gap_q : flat_gap_q[5:0];
    minor_q  <= steep ? dx2_q : dy2_q;
  end

  always_ff @(posedge clk) begin
    start_q   <= rst ? 2'd0 : {start_q[0], start};
    running_q <= !start_q[0];
    valid     <= !rst && (start_q[1] || (valid && !last));

    ends1_q <= {x0, y0, x1, y1};
    down1_q <= {x_forward[6], y_forward[6]};
    dx1_q   <= x_forward[6] ? x_back[5:0] : x_forward[5:0];
    dy1_q   <= y_forward[6] ? y_back[5:0] : y_forward[5:0];

    {ends2_q, down2_q, dx2_q, dy2_q} <= {ends1_q, down1_q, dx1_q, dy1_q};
    flat_gap_q    <= minus(7'(dx1_q), 7'(dy1_q));
    steep_gap_q   <= 6'(minus(7'(dy1_q), 7'(dx1_q)));
    flat_error_q  <= minus(7'(dx1_q[5:1]), 7'(dy1_q));
    steep_error_q <= minus(7'(dy1_q[5:1]), 7'(dx1_q));

    x <= running_q ? count(x, moves[3], moves[2]) : ends2_q[23:18];
    y <= running_q ? count(y, moves[1], moves[0]) : ends2_q[17:12];
    error_q <= raised & {7{error_q[6] && !start_q[1]}} | lowered & {7{!error_q[6] && !start_q[1]}}
             | (steep ? steep_error_q : flat_error_q) & {7{start_q[1]}};
  end
endmodule
