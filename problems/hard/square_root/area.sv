// One root bit a cycle from a single ripple subtractor, which afterwards gives the rounding bit as
// well. The source holds the input, and one clock gate stands in for all the enables.
module square_root (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [15:0] radicand,
  input  logic [1:0]  mode,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [11:0] root,
  output logic        exact
);
  localparam int N = 15;
  // A ripple adder.
  function automatic [N-1:0] add(input [N-1:0] p, input [N-1:0] q, input carry_in);
    logic carry;
    carry = carry_in;
    for (int i = 0; i < N; i++) begin
      add[i] = p[i] ^ q[i] ^ carry;
      carry = p[i] & q[i] | (p[i] ^ q[i]) & carry;
    end
  endfunction

  logic [14:0] shifted, difference;
  logic [12:0] remainder_q;
  logic [11:0] floor_q;
  logic [3:0]  step_q;
  logic        fits, up, clear;
  assign out_valid = step_q[3] && step_q[2];
  assign in_ready = out_valid && out_ready;
  assign clear = rst || in_ready;

  assign shifted = {remainder_q, radicand[{~step_q[2:0], 1'b0}+:2] & {2{!step_q[3]}}};
  assign difference = ~add(15'(~shifted[13:0]) & 15'h3fff, {1'b0, floor_q, 2'b01}, 1'b0);
  assign fits = shifted[14] || difference[14];

  assign exact = remainder_q == 13'd0;
  assign up = (mode[0] && fits || mode[1] && !exact) && floor_q != 12'hfff;
  assign root = 12'(add(15'(floor_q), 15'd0, up));

  // An enable that settles while the clock is high can gate it with an OR, and no latch.
  logic step_clk;
  assign step_clk = clk || !(clear || in_valid && !out_valid);

  always_ff @(posedge step_clk) begin
    step_q      <= clear ? 4'd0 : step_q ^ {&step_q[2:0], &step_q[1:0], step_q[0], 1'b1};
    floor_q     <= clear ? 12'd0 : {floor_q[10:0], fits};
    remainder_q <= difference[12:0] & {13{fits && !clear}} | shifted[12:0] & {13{!fits && !clear}};
  end
endmodule
