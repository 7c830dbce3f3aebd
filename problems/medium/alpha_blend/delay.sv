// Each bit of alpha picks one pixel as a row. Dividing by 63 is multiplying by 65 / 4096, so the
// sum stays in carry-save form until one last adder. Five short stages take many flops.
module alpha_blend (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [5:0] front,
  input  logic [5:0] back,
  input  logic [5:0] alpha,
  output logic       out_valid,
  output logic [5:0] blended
);
  localparam int Width = 18;

  // Three rows as {carries, sums}. The last may come late.
  function automatic logic [35:0] compress(input logic [17:0] p, q, r);
    compress = {(p & q | (p | q) & r) << 1, p ^ q ^ r};
  endfunction

  // Four rows as {carries, sums}, in three levels of XORs.
  function automatic logic [2*Width-1:0] four_to_two(input logic [Width-1:0] a, b, c, d);
    logic [Width-1:0] odd, across;
    odd         = (a ^ b) ^ (c ^ d);
    across      = ((a | b) & (c | d)) << 1;
    four_to_two = {(odd & across | ~odd & (a & b | c & d)) << 1, odd ^ across};
  endfunction

  // One level of a Kogge-Stone tree, on {passes, makes}.
  function automatic logic [35:0] widen(input logic [35:0] groups, input int span);
    logic [17:0] pass, make;
    {pass, make} = groups;
    widen = {pass & pass << span, make | pass & make << span};
  endfunction

  logic [107:0] rows;
  logic [35:0]  groups;
  logic [17:0]  sums, carries;

  for (genvar i = 0; i < 6; i++) assign rows[18*i+:18] = {12'd0, alpha[i] ? front : back} << i;

  // The 32 that rounds goes in as 8 + 24, where the upper rows leave room for it.
  logic [35:0] lower_q;
  always_ff @(posedge clk) lower_q <= compress(rows[17:0], rows[35:18], rows[53:36]);

  logic [35:0] upper_q;
  always_ff @(posedge clk)
    upper_q <= compress(rows[71:54], rows[89:72] | 18'd8, rows[107:90] | 18'd24);
  logic [35:0] pair_q;
  always_ff @(posedge clk)
    pair_q <= four_to_two(lower_q[17:0], lower_q[35:18], upper_q[17:0], upper_q[35:18]);

  logic [17:0] p, q;
  assign {p, q} = {18'(pair_q[11:0]), 18'(pair_q[29:18])};

  logic [35:0] scaled_q;
  always_ff @(posedge clk) scaled_q <= four_to_two(p, q, p << 6, q << 6);

  assign {carries, sums} = scaled_q;

  logic [5:0] half_q;
  always_ff @(posedge clk) half_q <= sums[17:12] ^ carries[17:12];

  logic [35:0] groups_q;
  always_ff @(posedge clk) groups_q <= widen(widen({sums | carries, sums & carries}, 1), 2);
  assign groups  = widen(widen(widen(groups_q, 4), 8), 16);
  assign blended = half_q ^ groups[16:11];

  logic [3:0] valid_q;
  always_ff @(posedge clk) valid_q <= rst ? 4'd0 : {valid_q[2:0], in_valid};
  assign out_valid = valid_q[3];
endmodule
