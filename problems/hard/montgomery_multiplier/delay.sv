// A carry-save pipeline with one full adder between flops. Each bit of `a` takes two stages, and
// the total is resolved both with and without the modulus. A clock gate stalls all twenty ranks.
module montgomery_multiplier (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  output logic       in_ready,
  input  logic [7:0] a,
  input  logic [7:0] b,
  input  logic [7:0] modulus,
  output logic       out_valid,
  input  logic       out_ready,
  output logic [7:0] product
);
  localparam int Ranks = 20;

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

  // {sums, carries} of three numbers. The lowest carry is vacant, and takes one more bit.
  function automatic logic [17:0] compress(input logic [8:0] p, q, r, input logic carry_in);
    logic [8:0] carries;
    carries  = (p & q) | (r & (p ^ q));
    compress = {p ^ q ^ r, carries[7:0], carry_in};
  endfunction

  // A step halves the total, and adds the next row of the product. If the total was odd, it also
  // adds (modulus + 1) / 2. The lowest bit of a total has no carry beside it.
  for (genvar i = 0; i < 8; i++) begin : g_step
    logic [8:0] sums, carries, row, part_sums_q, part_carries_q, sums_q, carries_q;
    logic [7:0] a_in, b_in, a_part_q, b_part_q, a_q, b_q, next_row;
    logic [7:1] m_in, m_part_q, m_q, term;

    // Stored inverted, which saves gates.
    logic [7:0] next_row_n_q;
    logic [7:1] term_n_q;

    assign next_row = ~next_row_n_q;
    assign term     = ~term_n_q;

    if (i == 0) begin : g_first
      assign {a_in, b_in, m_in} = {a >> 2, b, modulus[7:1]};
      assign {sums, carries}    = {9'(b & {8{a[0]}}), 9'd0};
      assign row                = 9'(b & {8{a[1]}});
    end else begin : g_next
      assign {a_in, b_in, m_in} = {g_step[i-1].a_q >> 1, g_step[i-1].b_q, g_step[i-1].m_q};
      assign {sums, carries}    = {g_step[i-1].sums_q, g_step[i-1].carries_q};
      assign row                = 9'(g_step[i-1].next_row);
    end

    always_ff @(posedge step_clk) begin
      {a_part_q, b_part_q, m_part_q} <= {a_in, b_in, m_in};
      {part_sums_q, part_carries_q}  <= compress(sums >> 1, carries >> 1, row, sums[0]);
      term_n_q <= ~(m_in & {7{sums[0]}});

      {a_q, b_q, m_q}     <= {a_part_q, b_part_q, m_part_q};
      {sums_q, carries_q} <= compress(part_sums_q, part_carries_q, 9'(term), 1'b0);
      next_row_n_q        <= ~(b_part_q & {8{a_part_q[0]}});
    end
  end

  logic [8:0] less_sums_q, less_carries_q, plain_n, reduced_n;
  logic       negative;

  // The last step has no row to add, so a second copy of it subtracts the modulus.
  logic [17:0] part;
  logic [8:0]  part_sums_q, part_carries_n_q;
  logic [7:1]  last_term_q;

  assign part = compress(g_step[7].sums >> 1, g_step[7].carries >> 1, {1'b1, ~g_step[7].m_in, 1'b1},
                         g_step[7].sums[0]);

  always_ff @(posedge step_clk) begin
    {part_sums_q, part_carries_n_q} <= {part[17:9], ~part[8:0]};
    last_term_q                     <= g_step[7].m_in & {7{g_step[7].sums[0]}};
    {less_sums_q, less_carries_q}   <= compress(part_sums_q, 9'(last_term_q), ~part_carries_n_q,
                                                1'b0);
  end

  slow_adder keep (
    .clk(step_clk), .p(g_step[7].sums_q), .q(g_step[7].carries_q), .sum_n_q(plain_n), .top_q()
  );
  slow_adder reduce (
    .clk(step_clk), .p(less_sums_q), .q(less_carries_q), .sum_n_q(reduced_n), .top_q(negative)
  );

  assign product = (~plain_n[7:0] & {8{!reduced_n[8]}}) | (~reduced_n[7:0] & {8{!negative}});
endmodule

// A Kogge-Stone adder in four stages. The sum is inverted, and its top bit also comes upright.
module slow_adder (
  input  logic       clk,
  input  logic [8:0] p,
  input  logic [8:0] q,
  output logic [8:0] sum_n_q,
  output logic       top_q
);
  logic [8:0] make, pass, make2_q, pass2_q, make4_q, pass4_q, make8_q, half1_q, half2_q, half3_q;

  assign make = p & q;
  assign pass = p | q;

  always_ff @(posedge clk) begin
    half1_q <= p ^ q;
    make2_q <= make | (pass & (make << 1));
    pass2_q <= pass & (pass << 1);

    half2_q <= half1_q;
    make4_q <= make2_q | (pass2_q & (make2_q << 2));
    pass4_q <= pass2_q & (pass2_q << 2);

    half3_q <= half2_q;
    make8_q <= make4_q | (pass4_q & (make4_q << 4));

    sum_n_q <= half3_q ~^ (make8_q << 1);
    top_q   <= half3_q[8] ^ make8_q[7];
  end
endmodule
