// Seven stages on a 17-bit window: multiply and compare exponents, align the addend, add in two
// steps, find the leading digit, select, and round on the way out. The stages take many flops.
module fp8_fused_multiply_add (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  input  logic [7:0] a,
  input  logic [7:0] b,
  input  logic [7:0] c,
  output logic       out_valid,
  output logic [7:0] result
);
  localparam int C = 8, W = 14;
  // {sums, carries} of three numbers.
  function automatic [2*C-1:0] compress(input [C-1:0] p, input [C-1:0] q, input [C-1:0] r);
    logic [C-1:0] carries;
    carries  = p & q | (p | q) & r;
    compress = {p ^ q ^ r, carries[C-2:0], 1'b0};
  endfunction

  // The levels of a Kogge-Stone tree of {passes, makes} whose spans are `first` to `last`.
  function automatic [2*W-1:0] levels(input [2*W-1:0] tree, input int first, input int last);
    logic [W-1:0] passes, makes;
    {passes, makes} = tree;
    for (int span = 1; span < W; span *= 2)
      if (span >= first && span <= last) begin
        makes  = makes | passes & makes << span;
        passes = passes & ~(~passes << span);
      end
    levels = {passes, makes};
  endfunction

  // The exponent, with that of a subnormal taken as 1.
  function automatic logic [3:0] scale(input logic [7:0] number);
    scale = number[6:3] | 4'(number[6:3] == 4'd0);
  endfunction

  function automatic logic [3:0] digits(input logic [7:0] number);
    digits = {|number[6:3], number[2:0]};
  endfunction

  logic [31:0] rows;
  logic [27:0] tree;
  logic [16:0] aligned, aligned3_q, total, total4_q, total5_q;
  logic [15:0] first, pair1_q, leads, leads5_q, stops4_q, below, marks;
  logic [13:0] product3_q;
  logic [7:0]  raw2_q;
  logic [6:0]  flips, kept6;
  logic [5:0]  valid_q, nan_q, sign_q, gap;
  logic [4:0]  scales1_q, top3_q, top4_q, top5_q, kept, kept6_q, exponent6_q;
  logic [3:0]  y, z1_q, z_scale1_q;
  logic [4:0]  opposed_q;
  logic        zero1_q, follows, negative4_q, negative5_q, negative6_q, sticky6_q, cancelled6_q;
  logic [15:0] sticky5_q;
  // A register with _n in its name is stored inverted, to suit the gates around it.
  logic [16:0] aligned3_n_q;
  assign aligned3_q = ~aligned3_n_q;

  assign y = digits(b);
  for (genvar i = 0; i < 4; i++) assign rows[8*i+:8] = 8'(digits(a) & {4{y[i]}}) << i;
  assign first = compress(rows[0+:8], rows[8+:8], rows[16+:8]);

  // A product below a quarter of the addend's last place need not move any further down.
  logic [15:0] gaps;
  assign gaps = compress(8'(scale(a)), 8'(scale(b)), ~8'(scale(c)));
  logic [11:0] gaps1_q;
  assign gap = gaps1_q[11:6] + gaps1_q[5:0];
  logic [5:0] gap2_q;
  logic [4:0] scales2_q;
  logic [3:0] z2_q, z_scale2_q;
  logic       zero2_q;
  assign follows = !gap2_q[5] && !zero2_q;

  always @* begin
    // Bit 0 stands for all that lies below.
    logic [16:0] near;
    near = {z2_q, 13'd0} >> gap2_q[1:0];
    aligned = {z2_q & {4{!follows}}, 12'd0, follows && gap2_q[4] && z2_q != 4'd0};
    for (int i = 0; i < 4; i++)
      aligned |= (near >> 4 * i | 17'((near & ~(17'h1ffff << 4 * i)) != 17'd0)) &
          {17{!zero2_q && gap2_q[5:2] == 4'(i)}};
  end

  assign tree = levels({aligned3_q[16:3] | product3_q, aligned3_q[16:3] & product3_q |
      14'(opposed_q[2] && (aligned3_q[3] || product3_q[0]))}, 1, 8);
  assign total = {aligned3_q[16:3] ^ product3_q ^ {tree[12:0], opposed_q[2]}, aligned3_q[2:0]};

  // The leading digit is the first that differs from the one above, or the last that the exponent
  // allows. Each nibble finds its own, and the first nibble that has one is then chosen.
  logic [17:0] signed_total;
  logic [7:0]  places5_q;
  logic [4:0]  exponent;
  logic [3:0]  marked5_q;
  logic [4:0]  used5_q;  // the nibbles of the sum that are not 0
  logic        sticky;
  assign signed_total = {negative4_q, total4_q};
  for (genvar i = 0; i < 16; i++) begin : g_lead
    assign marks[i] = signed_total[16-i] != signed_total[17-i] || stops4_q[i] || i == 15;
    assign leads[i] = marks[i] && (marks[i/4*4+:4] & ~(4'hf << i % 4)) == 4'd0;
    assign below[i] = (total4_q & 17'hfff >> i & 17'hf00 >> i / 4 * 4) != 17'd0;
  end

  always @* begin
    logic [5:0] found;
    {exponent, kept, sticky} = '0;
    for (int n = 0; n < 4; n++) begin
      found = 6'((used5_q & 5'd3 >> n) != 5'd0);
      for (int i = 4 * n; i < 4 * n + 4; i++)
        found |= {5'({total5_q, {3{negative5_q}}} >> 15 - i), sticky5_q[i]} & {6{leads5_q[i]}};
      {exponent, kept, sticky} |= {top5_q - {1'b0, 2'(n), places5_q[2*n+:2]}, found} &
          {11{marked5_q[n] && (marked5_q & ~(4'hf << n)) == 4'd0}};
    end
  end
  always_ff @(posedge clk) begin
    valid_q   <= rst ? 6'd0 : {valid_q[4:0], in_valid};
    nan_q     <= {nan_q[4:0], &a[6:0] || &b[6:0] || &c[6:0]};
    sign_q    <= {sign_q[4:0], c[7]};
    opposed_q <= {opposed_q[3:0], a[7] ^ b[7] ^ c[7]};

    pair1_q    <= compress(rows[24+:8], first[7:0], first[15:8]);
    gaps1_q    <= {gaps[13:8], gaps[5:1], 1'b1};
    scales1_q  <= 5'(scale(a)) + 5'(scale(b));
    zero1_q    <= a[6:0] == 7'd0 || b[6:0] == 7'd0;
    z1_q       <= digits(c);
    z_scale1_q <= scale(c);

    raw2_q     <= pair1_q[15:8] + pair1_q[7:0];
    gap2_q     <= gap;
    scales2_q  <= scales1_q;
    zero2_q    <= zero1_q;
    z2_q       <= z1_q;
    z_scale2_q <= z_scale1_q;

    aligned3_n_q <= ~aligned;
    product3_q   <= 14'(raw2_q) ^ {14{opposed_q[1]}};
    top3_q       <= follows ? scales2_q : 5'(z_scale2_q);

    total4_q    <= total;
    negative4_q <= opposed_q[2] && !tree[13];
    top4_q      <= top3_q;
    for (int i = 0; i < 16; i++) stops4_q[i] <= top3_q == 5'(i + 1);

    for (int n = 0; n < 4; n++) begin
      marked5_q[n]      <= |marks[4*n+:4];
      places5_q[2*n+:2] <= {marks[4*n+:2] == 2'd0, !marks[4*n] && (marks[4*n+1] || !marks[4*n+2])};
    end
    total5_q    <= total4_q ^ {17{negative4_q}};
    leads5_q    <= leads;
    sticky5_q   <= below;
    top5_q      <= top4_q;
    negative5_q <= negative4_q;
    used5_q     <= {total4_q[16], |total4_q[15:12], |total4_q[11:8], |total4_q[7:4],
        |total4_q[3:0]};

    kept6_q      <= kept;
    sticky6_q    <= sticky;
    exponent6_q  <= exponent;
    negative6_q  <= negative5_q;
    cancelled6_q <= opposed_q[4] && used5_q == 5'd0;
  end

  // Inverting leaves a negative sum's magnitude a last place short, which rounding makes good. A
  // subnormal has an exponent of 1 here.
  logic huge, up;
  assign kept6 = {exponent6_q[3:1], exponent6_q[0] && kept6_q[4], kept6_q[3:1]};
  assign up = kept6_q[0] ? negative6_q || sticky6_q || kept6_q[1] :
      negative6_q && !sticky6_q && kept6_q[1];
  for (genvar i = 0; i < 7; i++) assign flips[i] = up && &(kept6 | 7'h7f << i);
  assign huge = nan_q[5] || kept6_q[4] && (exponent6_q[4] || &kept6[6:1]);
  assign result = {!nan_q[5] && !cancelled6_q && sign_q[5] != negative6_q, huge ?
      {6'h3f, nan_q[5]} : cancelled6_q ? 7'd0 : kept6 ^ flips};
  assign out_valid = valid_q[5];
endmodule
