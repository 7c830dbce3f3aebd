// Twelve shifted rows go through a carry-save tree and a Kogge-Stone adder, cut into four even
// parts, the last behind the last register. It costs many flops.
module rgb_to_gray (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [7:0] red,
  input  logic [7:0] green,
  input  logic [7:0] blue,
  output logic       out_valid,
  output logic [7:0] gray
);
  // Three rows as {carries, sums}. The last may come late.
  function automatic logic [31:0] compress(input logic [15:0] p, q, r);
    compress = {(p & q | (p | q) & r) << 1, p ^ q ^ r};
  endfunction

  // One level of a Kogge-Stone tree, on {passes, makes}.
  function automatic logic [31:0] widen(input logic [31:0] groups, input int span);
    logic [15:0] pass, make;
    {pass, make} = groups;
    widen = {pass & pass << span, make | pass & make << span};
  endfunction

  logic [15:0] r, g, b, s0, c0, s1, c1, s2, c2, s3, c3, s4, c4;
  logic [31:0] groups;
  assign r = 16'(red);
  assign g = 16'(green);
  assign b = 16'(blue);

  // 29 is 32 - 4 + 1. The constant is 128, less the 1020 that the complement brings.
  assign {c0, s0} = compress(r, g << 1, b);
  assign {c1, s1} = compress(r << 2, g << 2, {6'd0, ~blue, 2'd0});
  assign {c2, s2} = compress(16'hfc84, r << 6, g << 7);

  logic [31:0] low_q, middle_q, high_q, upper_q;
  logic [15:0] lone_q;
  always_ff @(posedge clk) begin
    low_q    <= compress(r << 3, c0, s0);
    middle_q <= compress(g << 4, c1, s1);
    high_q   <= compress(b << 5, c2, s2);
  end

  assign {c3, s3} = compress(low_q[15:0], low_q[31:16], middle_q[15:0]);
  assign {c4, s4} = compress(high_q[15:0], high_q[31:16], middle_q[31:16]);
  always_ff @(posedge clk) {upper_q, lone_q} <= {compress(c3, c4, s4), s3};

  logic [15:0] sums, carries;
  assign {carries, sums} = compress(upper_q[15:0], upper_q[31:16], lone_q);

  logic [31:0] groups_q, groups_n_q;
  always_ff @(posedge clk) groups_n_q <= ~(widen({sums | carries, sums & carries}, 1));
  assign groups_q = ~groups_n_q;

  logic [7:0] half_q;
  always_ff @(posedge clk) half_q <= sums[15:8] ^ carries[15:8];
  assign groups = widen(widen(widen(groups_q, 2), 4), 8);
  assign gray   = half_q ^ groups[14:7];

  logic [2:0] valid_q;
  always_ff @(posedge clk) valid_q <= rst ? 3'd0 : {valid_q[1:0], in_valid};
  assign out_valid = valid_q[2];
endmodule
