// A pipeline with two stages for each step. The first makes the carries of both the sum and the
// difference while the direction is found, and the second chooses. A clock gate stalls it. It
// takes hundreds of flops.
module cordic_rotator (
  input  logic              clk,
  input  logic              rst,
  input  logic              in_valid,
  output logic              in_ready,
  input  logic              vectoring,
  input  logic signed [7:0] x,
  input  logic signed [7:0] y,
  input  logic signed [7:0] z,
  output logic              out_valid,
  input  logic              out_ready,
  output logic signed [9:0] x_out,
  output logic signed [9:0] y_out,
  output logic signed [7:0] z_out
);
  localparam int Ranks = 14;
  localparam logic [47:0] Angles = {8'd1, 8'd3, 8'd5, 8'd10, 8'd19, 8'd32};

  // The last valid bit is kept in both senses, so that one copy drives the clock gate alone.
  logic [Ranks-1:0] valid_q;
  logic             empty_q, leaving;

  assign leaving   = rst || out_ready;
  assign out_valid = !empty_q;
  assign in_ready  = empty_q || leaving;

  logic step_en_l, step_clk;
  always_latch if (!clk) step_en_l = !valid_q[Ranks-1] || leaving;
  assign step_clk = clk & step_en_l;

  always_ff @(posedge step_clk) begin
    valid_q <= rst ? '0 : {valid_q[Ranks-2:0], in_valid};
    empty_q <= rst || !valid_q[Ranks-2];
  end

  logic signed [7:0] x_q, y_q, z_q;
  logic [9:0]        x_lower_q, y_lower_q, x0_q, y0_q;
  logic [7:0]        z0_q;
  logic              mode_q, mode0_q, flip_q;

  // Negation inverts the bits above the lowest one.
  always_ff @(posedge step_clk) begin
    {mode_q, x_q, y_q, z_q} <= {vectoring, x, y, z};
    flip_q                  <= vectoring ? x[7] : z[7] ^ z[6];
    for (int i = 0; i < 10; i++) begin
      x_lower_q[i] <= (x & ~(8'hff << i)) != 8'd0;
      y_lower_q[i] <= (y & ~(8'hff << i)) != 8'd0;
    end

    x0_q    <= 10'(x_q) ^ (x_lower_q & {10{flip_q}});
    y0_q    <= 10'(y_q) ^ (y_lower_q & {10{flip_q}});
    z0_q    <= {z_q[7] ^ flip_q, z_q[6:0]};
    mode0_q <= mode_q;
  end

  for (genvar i = 0; i < 6; i++) begin : g_step
    logic signed [9:0] x_in, y_in, x_new, y_new;
    logic [9:0]        z_new;
    logic [7:0]        z_in;
    logic [1:0]        modes_q;
    logic              mode, left, left_q, right_q;

    if (i == 0) assign {mode, x_in, y_in, z_in} = {mode0_q, x0_q, y0_q, z0_q};
    else assign {mode, x_in, y_in, z_in} = {g_step[i-1].modes_q[1], g_step[i-1].x_new,
                                            g_step[i-1].y_new, g_step[i-1].z_new[7:0]};

    assign left = mode ? y_in[9] : !z_in[7];
    always_ff @(posedge step_clk) {modes_q, left_q, right_q} <= {modes_q[0], mode, left, !left};

    add_or_subtract x_sum (
      .clk(step_clk), .p(x_in), .q(y_in >>> i), .plus(right_q), .minus(left_q), .sum_q(x_new)
    );
    add_or_subtract y_sum (
      .clk(step_clk), .p(y_in), .q(x_in >>> i), .plus(left_q), .minus(right_q), .sum_q(y_new)
    );
    add_or_subtract z_sum (
      .clk(step_clk), .p(10'(z_in)), .q(10'(Angles[8*i+:8])), .plus(right_q), .minus(left_q),
      .sum_q(z_new)
    );
  end

  assign {x_out, y_out, z_out} = {g_step[5].x_new, g_step[5].y_new, g_step[5].z_new[7:0]};
endmodule

// Takes two cycles, and needs `plus` and `minus` only in the second.
module add_or_subtract (
  input  logic       clk,
  input  logic [9:0] p,
  input  logic [9:0] q,
  input  logic       plus,
  input  logic       minus,
  output logic [9:0] sum_q
);
  // For each bit, whether the four bits up to it pass a carry, and whether they make one.
  function automatic logic [17:0] groups(input logic [8:0] a, input logic [8:0] b);
    logic [8:0] passes, makes;
    makes  = (a & b) | ((a | b) & (a & b) << 1);
    passes = (a | b) & (a | b) << 1;
    groups = {passes & passes << 2, makes | (passes & makes << 2)};
  endfunction

  function automatic logic [8:0] carries(input logic [8:0] passes, input logic [8:0] makes);
    carries = makes | (passes & (makes | (passes & makes << 4)) << 4);
  endfunction

  logic [17:0] add_q, subtract_q;
  logic [9:0]  differ_q;

  always_ff @(posedge clk) begin
    add_q      <= groups(p[8:0], q[8:0]);
    subtract_q <= groups(~p[8:0], q[8:0]);
    differ_q   <= p ^ q;
    sum_q      <= differ_q ^ {(carries(add_q[17:9], add_q[8:0]) & {9{plus}})
                            | (carries(subtract_q[17:9], subtract_q[8:0]) & {9{minus}}), 1'b0};
  end
endmodule
